# SPDX-License-Identifier: BSD-3-Clause
"""Get a device's changes into its store, through the hold if Linux will not help."""

import time
from dataclasses import replace
from http import HTTPStatus

from cna.documents import Document, optional, required
from cna.errors import FileError
from cna.fleet import stored
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update.job import Job
from cna.update.link import Link, LookAgain, Status
from cna.update.notes import Note, NoteFile
from cna.update.progress import Progress
from cna.update.steps import why_it_is_stuck

# The trust list comes first, since operators have no rights while it is lost.
PATHS = {
    "trust": "/v1/trust",
    "clock": "/v1/clock",
    "image_keys": "/v1/image-keys",
    "rules": "/v1/firewall",
    "identity": "/v1/identity",
    "settings": "/v1/settings",
    "quarantine": "/v1/quarantine",
}
# After more boots than these, a note could undo what someone has done since.
NOTE_BOOTS = 3


class Store(Job):
    needs_updates = False
    undoes_losses = True

    def __init__(self, link: Link, device: Device, progress: Progress) -> None:
        super().__init__(link, device, progress)
        self.terms = {"sha256": None}
        # What GET gave for each part, and when. None until it has been read.
        self._parts: Document | None = None
        self._read_at = 0.0
        self._is_rehearsed = False
        self._stored_in: Status | None = None
        # Whether it will boot somewhere else than the hold is. None until known.
        self._moves: bool | None = None

    def step(self, status: Status) -> bool:
        if status.claim is None:
            raise Failure(
                Kind.WRONG_STATE,
                "it has no store: that needs agent.store, and a secret of its own",
            )
        if self._parts is None:
            return self._survey(status)
        if status.update.running is None:
            if status.same_boot_as(self._stored_in):
                self.order("boot", "stored; leaving the hold")
                if self._moves:
                    self._let_go(status)
            elif self.tries["boot"] and status.update.is_stuck:
                self._save(Note())
                stuck = why_it_is_stuck(status.update)
                raise Failure(Kind.WRONG_STATE, f"it is stored, but {stuck}")
            else:
                self._put_back(status, self._parts)
        elif self.tries["boot"]:
            return self._finish(status)
        elif not self._is_rehearsed and status.same_boot_as(self.found):
            return self._rehearse(self._parts)
        else:
            self.recover(status)
        return False

    def _unstored(self) -> list[str]:
        """Of the parts that can be put back. The hold would only lose the others."""
        store = self.link.ask("GET", "/v1/store")
        names = required(store, "unstored", list)
        return [name for name in PATHS if name in names]

    def _survey(self, status: Status) -> bool:
        assert status.claim
        # That release is for the image of an update, and not for this system.
        if status.quarantined and status.claim.sha256:
            self.policy.forbid_release()
        if self._resume(status):
            self.say("carrying on from an earlier run")
            return False
        names = self._unstored()
        if not names:
            return self._leave_alone(status)
        if status.update.state in ("hold", "installed"):
            self.count_try("see it stored by the boot loader")
            if "quarantine" in names and status.quarantine_reason == "requested":
                before = required(status.document, "quarantine", dict)
                self.link.ask("PUT", PATHS["quarantine"], before)
            self.link.pause()
            return False
        if self.gives_the_helper_time(status):
            return False
        self._check_that_it_can_hold(status, names)
        if status.rules_lost and "rules" in names:
            names.remove("rules")
        self._read_at = time.time()
        parts = {name: self.link.ask("GET", PATHS[name]) for name in names}
        self.say(f"not stored: {', '.join(names)}")
        # The hold replaces even a stored one.
        parts["quarantine"] = required(status.document, "quarantine", dict)
        self._parts = parts
        self._write_note(status)
        return False

    def _check_that_it_can_hold(self, status: Status, names: list[str]) -> None:
        what = f"not stored: {', '.join(names)}"
        if status.update.state == "off":
            raise Failure(
                Kind.NOT_STORED,
                f"{what}. Only Linux's helper can store that: "
                "without update.public_key the device has no hold",
            )
        if status.update.state == "trial":
            trial = "firmware's trial" if status.update.firmware.on_trial else "trial"
            raise Failure(
                Kind.WRONG_STATE,
                f"{what}. The hold would end its {trial}: confirm or revert that first",
            )
        settings = self.link.ask("GET", PATHS["settings"])
        if optional(settings, "trial_expires_in_seconds", int) is not None:
            raise Failure(
                Kind.WRONG_STATE, "its settings are on trial: let that end first"
            )
        if optional(settings, "outlasts_reset", bool) is False:
            way = stored.WAY_TO_MOVE
            if "settings" not in names:
                way = "Set the network that is in force again, or `cna reset` it first"
            raise Failure(
                Kind.NOT_STORED,
                f"{what}. The hold would come up on the network that is stored, "
                f"and not where the device is now. {way}",
            )

    def _leave_alone(self, status: Status) -> bool:
        if status.rules_lost or status.quarantine_reason == "change_lost":
            raise Failure(
                Kind.WRONG_STATE,
                "a reset has lost a change before it was stored: "
                "make it again. `cna events` says which",
            )
        assert status.claim
        # An earlier run has got as far as its quarantine, and the helper further.
        is_owed = status.claim.release and self.policy.was_on_the_network
        if is_owed and status.quarantined and status.update.state == "running":
            self.settle(status, release=True)
        else:
            self.link.is_stored = True
        self.say("everything is stored")
        return True

    def _rehearse(self, parts: Document) -> bool:
        """What the device refuses now, it would refuse when the hold has lost it."""
        self.attempt("claim it")
        for name in self._unstored():
            if name not in parts or name == "quarantine":
                continue
            try:
                answer = self.link.ask("PUT", PATHS[name], self._body(name, parts))
            except LookAgain as trouble:
                if trouble.failure.http_status != HTTPStatus.CONFLICT:
                    raise
                self._give_up(name, trouble.failure)
            except Failure as failure:
                # It also moves on by itself, which is no reason to need an admin.
                if name != "clock" or failure.http_status != HTTPStatus.FORBIDDEN:
                    self._give_up(name, failure)
                del parts[name]
            else:
                if name != "clock":
                    parts[name] = answer
        if not any(name in parts for name in self._unstored()):
            self._save(Note())
            self.policy.forget()
            return self._leave_alone(self.found)
        self._write_note(self.found)
        self._is_rehearsed = True
        return False

    def _give_up(self, name: str, failure: Failure) -> None:
        self._save(Note())
        self.policy.forget()
        reason = f"its {name} could not be put back: {failure.message}"
        raise Failure(Kind.NOT_STORED, reason, failure.http_status)

    def _put_back(self, status: Status, parts: Document) -> None:
        self.count_try("store it in the hold")
        for name in PATHS:
            if name in parts and name != "quarantine":
                body = self._body(name, parts)
                now = self.link.ask("GET", PATHS[name])
                if name == "settings":
                    if self._moves is None:
                        self._moves = _is_elsewhere(now, body)
                    # Or another network than the hold's would only be tried.
                    body = body | {"next_boot": True}
                if _content(now) != _content(body):
                    self.link.ask("PUT", PATHS[name], body)
            # Not before the trust list, and soon after it.
            if name == "trust":
                self.policy.prepare()
        self._put_quarantine_back(status, parts["quarantine"])
        if self._unstored():
            self.link.pause()
        else:
            self._stored_in = status

    def _put_quarantine_back(self, status: Status, before: Document) -> None:
        left = optional(before, "expires_in_seconds", int)
        if self.policy.was_on_the_network:
            body: Document = {"enabled": False}
        elif left is not None:
            body = {"enabled": True, "expires_in_seconds": max(left, 1)}
        elif status.quarantine_reason == "store_damaged" or (
            status.quarantine_reason == "change_lost" == before.get("reason")
        ):
            return
        else:
            # The hold's own may be provisional.
            body = {"enabled": True}
        self.link.ask("PUT", PATHS["quarantine"], body)

    def _body(self, name: str, parts: Document) -> Document:
        body: Document = parts[name]
        if name == "clock" and (then := optional(body, "time", int)):
            return body | {"time": then + round(time.time() - self._read_at)}
        return body

    def _finish(self, status: Status) -> bool:
        self._save(Note())
        self.policy.forget()
        if status.quarantined and self.policy.was_on_the_network:
            if status.quarantine_reason != "at_boot":
                raise Failure(
                    Kind.WRONG_STATE,
                    "it is stored, but has come back in quarantine: "
                    f"{status.update.problem or status.quarantine_reason}",
                )
            self.link.ask("PUT", PATHS["quarantine"], {"enabled": False})
        self.link.is_stored = True
        return True

    def _let_go(self, status: Status) -> None:
        """Its new network may be one that this computer cannot reach."""
        self._save(Note())
        self.policy.forget()
        self.link.is_stored = True
        self.say("it boots with its new settings: look for it there with `cna status`")
        update = status.document["update"] | {"state": "resetting"}
        self.last_status = replace(
            status, document=status.document | {"update": update}
        )

    def _resume(self, status: Status) -> bool:
        try:
            note = self._file.load()
        except FileError as error:
            self.say(f"warning: {error}")
            return False
        if note is None or note.unstored is None:
            return False
        boots = (status.boot_count or 0) - required(note.unstored, "boot_count", int)
        is_lost = status.rules_lost or status.quarantine_reason == "change_lost"
        if not 0 < boots <= NOTE_BOOTS or not (
            is_lost or status.update.state == "hold"
        ):
            self._save(Note())
            return False
        self._parts = required(note.unstored, "parts", dict)
        required(self._parts, "quarantine", dict)
        self._read_at = required(note.unstored, "read_at", float)
        self._is_rehearsed = True
        return True

    def _write_note(self, status: Status) -> None:
        when = {"boot_count": status.boot_count, "read_at": self._read_at}
        self._save(Note(unstored=when | {"parts": self._parts}))

    def _save(self, note: Note) -> None:
        try:
            self._file.save(note)
        except FileError as error:
            self.say(f"warning: {error}")

    @property
    def _file(self) -> NoteFile:
        """By its MAC address, since the hold may bring back an older IP address."""
        return NoteFile(self.device, self.found.mac, f"store {self.found.mac}")


def _is_elsewhere(in_the_hold: Document, wanted: Document) -> bool:
    """Settings that an earlier run has put hide those that are in force."""
    return bool(in_the_hold.get("next_boot")) or any(
        in_the_hold.get(key) != wanted.get(key)
        for key in ("address", "vlan", "https_port")
    )


def _content(part: Document) -> Document:
    return {key: part[key] for key in part if key not in ("revision", "stored")}

# SPDX-License-Identifier: BSD-3-Clause
"""Carry a device's firewall rules and quarantine across its resets."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from cna.documents import Document
from cna.errors import FileError
from cna.fleet import stored
from cna.fleet.devices import Device
from cna.fleet.failures import Failure, Kind
from cna.update.link import Link, Status
from cna.update.notes import Note, NoteFile

ACCEPT_ALL = {"in": "accept", "out": "accept"}


class Policy:
    def __init__(
        self,
        link: Link,
        device: Device,
        found: Status,
        say: Callable[[str], None],
        digests: Sequence[str] = (),
    ) -> None:
        """`digests` are those of the images that this run brings."""
        self._link = link
        self._say = say
        self._status = found
        # What comes of the last release, if it was not stored.
        self.warning: str | None = None
        self._file = NoteFile(device, found.mac)
        rules = self._rules_in_force()
        earlier = self._load()
        # An earlier run has left something to put back.
        self.unfinished = earlier is not None
        left = earlier or Note()
        # That run brought the same as this one.
        self.carries_on = left.sha256 in digests
        self._note = Note(
            rules or left.rules,
            _was_on_the_network(found, earlier),
            sha256=digests[-1] if digests else left.sha256,
        )

    @property
    def was_on_the_network(self) -> bool:
        return self._note.on_the_network

    @property
    def releases_a_confirmed_system(self) -> bool:
        """One that was confirmed before this run has had time to turn hostile."""
        return False

    def see(self, status: Status) -> None:
        """Before each step."""
        self._status = status

    def prepare(self, quarantine: bool = False) -> None:
        """Before each change."""
        if not self._link.has_sent_a_change:
            self.remember()
        if quarantine:
            self.quarantine(self._status)

    def keep_alive(self) -> None:
        """During a long wait."""

    def conclude(self, succeeded: bool) -> None:
        """When nothing is left for this run to do."""

    def remember(self) -> None:
        self._save(self._note)

    def forget(self) -> None:
        self._save(Note())

    def forbid_release(self) -> None:
        self._note = replace(self._note, on_the_network=False)

    def quarantine(self, status: Status) -> None:
        if not status.quarantined:
            self._link.ask("PUT", "/v1/quarantine", {"enabled": True})

    def put_back(self, status: Status, release: bool) -> None:
        """The rules first, so that Linux is never on the network without them."""
        if not release:
            self.quarantine(status)
        if self._lacks_its_rules(status):
            self._put_rules_back()
        elif status.rules_lost:
            lost = "its firewall rules were lost in a reset: run `cna firewall set`"
            if release:
                raise Failure(Kind.WRONG_STATE, f"{lost}, then `cna release`")
            self._say(lost)
        if release and status.quarantined:
            answer = self._link.ask("PUT", "/v1/quarantine", {"enabled": False})
            self._say("released the quarantine")
            self.warning = stored.warning_in(answer)

    def _lacks_its_rules(self, status: Status) -> bool:
        return self._rules_in_force() is None and self._note.rules is not None

    def _put_rules_back(self) -> None:
        self._link.ask("PUT", "/v1/firewall", self._note.rules)
        self._say("put its firewall rules back")

    def _rules_in_force(self) -> Document | None:
        rules = self._link.ask("GET", "/v1/firewall")
        empty = not rules.get("rules") and rules.get("default") == ACCEPT_ALL
        return None if empty else rules

    def _load(self) -> Note | None:
        try:
            return self._file.load()
        except FileError as error:
            self._say(f"warning: {error}")
            return None

    def _save(self, note: Note) -> None:
        """A full disk must not stand in the way of a recovery."""
        try:
            self._file.save(note)
        except FileError as error:
            self._say(f"warning: {error}")


def _was_on_the_network(found: Status, earlier: Note | None) -> bool:
    if not found.quarantined:
        return True
    # Someone has ordered it since the last reset, and outranks an earlier run.
    if found.quarantine_reason == "requested" and found.update.running:
        return False
    return earlier is not None and earlier.on_the_network

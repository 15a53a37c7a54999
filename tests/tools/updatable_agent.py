# SPDX-License-Identifier: BSD-3-Clause
"""A device on loopback that takes updates as docs/reference/agent.md says."""

import hashlib
import http.client
import json
import re
from collections import Counter

from loopback_agent import LoopbackAgent, answer
from small_images import signing_key

from cna import fit
from cna.image_keys import key_name

NO_RULES = {"version": 1, "default": {"in": "accept", "out": "accept"}, "rules": []}
RULES = NO_RULES | {"rules": [{"direction": "in", "action": "drop", "protocol": 1}]}
EMPTY = {"state": "empty", "security_version": None, "size": None, "sha256": None}
OLD = {"state": "confirmed", "security_version": 1, "size": 9, "sha256": "0a" * 32}
ALLOWED_IN = {
    "boot": ("hold", "installed"),
    "confirm": ("trial",),
    "revert": ("trial", "hold", "installed"),
    "image": ("hold",),
    "firmware": ("hold",),
}


def error_in(run):
    assert run.status == 1
    return json.loads(run.out)["devices"][0]["error"]


def once(device, wanted, action, count=1):
    def hook(request):
        if request == wanted and device.counts[request] == count:
            action()

    return hook


def lose_link():
    raise ConnectionError


class Refusal(Exception):
    """Its arguments are the reason and the status."""


class UpdatableAgent(LoopbackAgent):
    """Time passes by requests for the status: each shows one passing state.

    `before` and `after` are called with each request's name, such as "POST boot",
    and may reset the device or raise ConnectionError to lose the link.
    """

    def __init__(self, tls):
        super().__init__(tls, None)
        self.before = self.after = lambda request: None
        self.slots, self.minimum = {"a": dict(OLD), "b": dict(EMPTY)}, 1
        self.mac, self.enabled, self.lease = "02:00:00:00:00:02", True, None
        self.quarantine, self.rules, self.rules_lost = None, NO_RULES, False
        self.state, self.running, self.hold_reason = "running", "a", None
        self.boots, self.passing, self.result = 1, [], None
        self.upload, self.staged = None, bytearray()
        self.new_linux_works = True
        self.powered_off = False
        self.wrong_key_reason = "signed by a key that the device lacks"
        # After how many bytes each of the next uploads loses its link.
        self.cuts = []
        self.counts, self.changes, self.upload_starts = Counter(), [], []
        # The slots that have been on the network, and under which rules.
        self.exposed = []

    @property
    def on_the_network(self):
        return bool(self.running) and not (self.quarantine or self.rules_lost)

    def reset(self, request=None):
        self.boots += 1
        self.passing = ["starting"]
        self.rules_lost |= self.rules != NO_RULES
        self.rules, self.upload = NO_RULES, None
        self.quarantine = self.quarantine and "after_reset"
        trial, confirmed = self._slot("trial"), self._slot("confirmed")
        if trial and request == "confirm":
            if confirmed:
                self.slots[confirmed]["state"] = "spare"
            self.slots[trial]["state"] = "confirmed"
            self.minimum = self.slots[trial]["security_version"]
            self._conclude("confirmed", ok=True)
        elif trial and (self.state == "trial" or request == "revert"):
            self.slots[trial]["state"] = "failed"
            self.quarantine = "after_reset"
            asked = request == "revert"
            self._conclude("reverted" if asked else "not_confirmed", ok=asked)
        self.running = self._slot("trial") or self._slot("confirmed")
        if request == "recover" or (self.state == "hold" and not request):
            self._hold("requested")
        elif not self.running:
            self._hold("no_valid_slot")
        else:
            self.state = "trial" if self._slot("trial") else "running"
            self.hold_reason = None

    def cut_power(self):
        self.quarantine, self.rules, self.rules_lost = None, NO_RULES, False
        self.reset("power")

    def _hold(self, reason):
        self.state, self.running, self.hold_reason = "hold", None, reason
        self.quarantine = "requested"

    def _slot(self, state):
        return next((n for n, s in self.slots.items() if s["state"] == state), None)

    def _conclude(self, code, reason=None, ok=False):
        self.result = {"ok": ok, "code": code, "reason": reason or code}

    def _serve(self, plain):
        boot = self.boots
        with self.tls.wrap_socket(plain, True) as tls, tls.makefile("rb") as stream:
            while line := stream.readline():
                method, path, _ = line.decode().split()
                request = f"{method} {path.removeprefix('/v1/')}"
                headers = http.client.parse_headers(stream)
                self.counts[request] += 1
                self.before(request)
                if boot != self.boots:
                    return
                if method != "GET" and not self._is_a_question(request, headers):
                    self.changes.append(request)
                try:
                    reply = answer(*self._route(request, headers, stream))
                except Refusal as refusal:
                    tls.sendall(answer({"error": refusal.args[0]}, refusal.args[1]))
                    return
                if self.on_the_network:
                    self.exposed.append((self.running, self.rules))
                self.after(request)
                tls.sendall(reply)

    def _is_a_question(self, request, headers):
        """An empty upload changes nothing."""
        return request == "PUT firmware" and headers["Content-Length"] == "0"

    def _route(self, request, headers, stream):
        action = request.split()[1]
        if action in ALLOWED_IN and self.state not in ALLOWED_IN[action]:
            raise Refusal(f"not in the state {self.state}", 409)
        if request == "PUT image":
            return self._receive(headers, stream, self._install)
        body = json.loads(stream.read(int(headers.get("Content-Length", 0))) or "{}")
        return self._obey(request, body)

    def _obey(self, request, body):
        action = request.split()[1]
        if request == "GET status":
            return self._status(), 200
        if action == "firewall":
            if body:
                self.rules, self.rules_lost = body, False
            return self.rules, 200
        if request == "PUT quarantine":
            if self.rules_lost and not body["enabled"]:
                raise Refusal("the rules were lost", 409)
            self.quarantine = "requested" if body["enabled"] else None
            return body, 200
        if request == "PUT lease":
            if self.lease is None:
                raise Refusal("no lease is configured", 409)
            self.lease = 7200
            return self._update(self.state), 200
        if action == "confirm":
            self._check_confirmation(body)
        self.reset(action)
        self.passing.insert(0, "resetting")
        return self._update("resetting"), 202

    def _check_confirmation(self, body):
        if body != {"sha256": self.slots[self.running]["sha256"]}:
            raise Refusal("another image is running", 409)

    def _receive(self, headers, stream, install):
        length, name = int(headers["Content-Length"]), headers["CNA-SHA256"]
        first, size = 0, length
        if part := headers["Content-Range"]:
            numbers = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", part).groups()
            first, last, size = map(int, numbers)
            assert (last, length) == (size - 1, size - first)
        upload = {"size": size, "sha256": name}
        if first and (self.upload != upload or first > len(self.staged)):
            raise Refusal("it is not this upload's", 409)
        self.upload_starts.append(first)
        self.upload = upload
        cut = self.cuts.pop(0) if self.cuts else None
        data = stream.read(length if cut is None else cut)
        self.staged[first:] = data
        if len(data) < length:
            raise ConnectionError
        install(bytes(self.staged))
        return self._update("installing"), 202

    def _install(self, image):
        self.upload, self.passing = None, ["installing"]
        described = fit.describe(image)
        if described.key_names != (key_name(signing_key("ours").public_key()),):
            self._conclude("wrong_key", self.wrong_key_reason)
            return
        self.slots["b" if self._slot("confirmed") == "a" else "a"] = {
            "state": "trial",
            "security_version": described.security_version,
            "size": len(image),
            "sha256": hashlib.sha256(image).hexdigest(),
        }
        self.state = "installed"
        self._conclude("installed", ok=True)

    def _update(self, state):
        if not self.enabled:
            return {"version": 1, "enabled": False}
        return {
            "version": 1,
            "enabled": True,
            "state": state,
            "hold_reason": self.hold_reason,
            "board": "nitrogen8m",
            "minimum_version": self.minimum,
            "running_slot": self.running,
            "boot_protected": True if self.running else None,
            "slots": self.slots,
            "upload": self.upload and self.upload | {"received": len(self.staged)},
            "last_result": self.result,
            "trial_expires_in_seconds": 600 if state == "trial" else None,
            "lease_expires_in_seconds": self.lease if self.running else None,
        }

    def _status(self):
        state = self.passing.pop(0) if self.passing else self.state
        sends = self.state == "running" or (self.running and self.new_linux_works)
        reason = self.quarantine or ("after_reset" if self.rules_lost else None)
        rules = {"rules": len(self.rules["rules"]), "rules_lost": self.rules_lost}
        return {
            "version": 1,
            "versions": {"firmware": "0.1.0"},
            "uptime_seconds": self.counts["GET status"],
            "boot_count": self.boots,
            "development_key": False,
            "protected": True,
            "link": {"up": True, "mbps": 1000, "full_duplex": True},
            "address": {"mac": self.mac},
            "quarantine": {"enabled": bool(reason), "reason": reason},
            "firewall": rules,
            "linux": {"powered_off": self.powered_off},
            "refusals": {"tx_quarantined": 3 if sends else 0},
            "update": self._update(state),
        }

# SPDX-License-Identifier: BSD-3-Clause
"""A device on loopback that also takes firmware, and can keep a claim."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding
from small_images import signing_key
from updatable_agent import EMPTY, Refusal, UpdatableAgent

from cna import firmware_image
from cna.image_keys import key_name
from cna.update.job import MAX_TRIES

RECOVERY = {"security_version": 1, "sha256": "0f" * 32}
NO_CLAIM = {
    "version": 1,
    "operator": None,
    "sha256": None,
    "release": False,
    "expires_in_seconds": 0,
}


class FirmwareAgent(UpdatableAgent):
    def __init__(self, tls):
        super().__init__(tls)
        self.key = signing_key("firmware").public_key()
        self.firmware_slots = {"a": dict(EMPTY), "b": dict(EMPTY)}
        self.firmware, self.firmware_minimum = "recovery", 1
        self.firmware_result, self.firmware_versions = None, {}
        self.takes_firmware = self.is_admin = True
        # For how many connections a firmware on trial hangs. None: it works.
        self.hangs_for, self._unanswered = None, 0
        # None: it has no store.
        self.claim = None
        # For how many statuses of each boot Linux has no helper yet.
        self.helper_after, self._statuses, self._unstored = 0, 0, []
        # How a firmware on trial differs: its TLS, a request that it refuses, its
        # store, and a lease that is over before U-Boot starts.
        self.trial_tls = self.trial_refuses = None
        self.trial_has_store, self.trial_has_time = True, True
        self._refusals = 0
        # The firmware and the Linux of each boot that was no hold.
        self.booted = []

    @property
    def running_firmware(self):
        return self.firmware_slots.get(self.firmware, RECOVERY)

    @property
    def on_trial(self):
        return self.running_firmware.get("state") == "trial"

    @property
    def holds_only(self):
        return self.running_firmware["security_version"] < self.firmware_minimum

    def install(self, image):
        """As another client would, which then goes away."""
        self.reset("recover")
        is_firmware = firmware_image.is_firmware(image)
        (self._install_firmware if is_firmware else self._install)(image)

    def wipe_firmware(self):
        for slot in self.firmware_slots.values():
            slot["state"] = "failed" if slot["sha256"] else "empty"
        self._tell("slot_damaged")

    def reset(self, request=None):
        self._statuses = 0
        if (
            request == "boot"
            and not self.trial_has_time
            and self._firmware_slot("trial")
        ):
            self.end_lease()
            return
        stays = request == "recover" or (self.state == "hold" and not request)
        trial = self._firmware_slot("trial")
        if trial and request == "confirm":
            self._confirm_firmware(trial)
        elif trial and (self.on_trial or request == "revert"):
            self._drop_trials("reverted" if request == "revert" else "not_confirmed")
        elif trial and not stays and not self._comes_up():
            self._drop_trials("not_confirmed")
        super().reset(request)
        tried = None if stays else self._firmware_slot("trial")
        self.firmware = tried or self._firmware_slot("confirmed") or "recovery"
        if self.holds_only:
            self._hold("requested" if stays else "no_valid_slot")
        if self.running:
            self.state = "trial" if tried else self.state
            self.booted.append((self.firmware, self.running))

    def end_lease(self):
        self.reset("recover")
        self.hold_reason = "lease"

    def _comes_up(self):
        if self.hangs_for is not None:
            self._unanswered = self.hangs_for
            return False
        return bool(self._slot("trial") or self._slot("confirmed"))

    def _confirm_firmware(self, trial):
        if confirmed := self._firmware_slot("confirmed"):
            self.firmware_slots[confirmed]["state"] = "spare"
        self.firmware_slots[trial]["state"] = "confirmed"
        self.firmware_minimum = self.firmware_slots[trial]["security_version"]
        self._tell("confirmed")

    def _drop_trials(self, code):
        self.firmware_slots[self._firmware_slot("trial")]["state"] = "failed"
        self._tell(code)
        if linux := self._slot("trial"):
            self.slots[linux]["state"] = "failed"
            self._conclude(code, ok=code == "reverted")
        self.quarantine = "after_reset"

    def _firmware_slot(self, state):
        slots = self.firmware_slots.items()
        return next((name for name, slot in slots if slot["state"] == state), None)

    def _tell(self, code):
        ok = code in ("installed", "confirmed", "reverted")
        self.firmware_result = {"ok": ok, "code": code, "reason": f"U-Boot says {code}"}

    def _serve(self, plain):
        if self._unanswered:
            self._unanswered -= 1
        elif self.on_trial and self.trial_tls:
            self._count_a_refusal()
            with self.trial_tls.wrap_socket(plain.dup(), True):
                pass
        else:
            super()._serve(plain)

    def _count_a_refusal(self):
        """They stand for the trial's time."""
        self._refusals += 1
        if self._refusals == 2 * MAX_TRIES:
            self.reset()

    def _need_an_admin(self):
        if not self.is_admin:
            raise Refusal("this needs the role admin", 403)

    def _route(self, request, headers, stream):
        if self.on_trial and self.trial_refuses:
            self._count_a_refusal()
            if request == self.trial_refuses:
                raise Refusal("you may not", 403)
        if request == "PUT firmware":
            self._need_an_admin()
            if self._is_a_question(request, headers):
                raise Refusal("the image is empty", 400)
        if "CNA-SHA256" in headers and self.claim and self.state == "hold":
            self.claim = self.claim | {"sha256": headers["CNA-SHA256"]}
        if request == "PUT firmware" and self.state == "hold":
            return self._receive(headers, stream, self._install_firmware)
        return super()._route(request, headers, stream)

    def _obey(self, request, body):
        if request == "PUT quarantine" and self.claim and not self._has_helper:
            self._unstored = ["quarantine"]
            unstored = {"stored": False, "warning": "a power cut quarantines it"}
            return super()._obey(request, body)[0] | unstored, 200
        if request != "PUT claim":
            return super()._obey(request, body)
        claim = self.claim | {"operator": "alice", "expires_in_seconds": 1800}
        claim["release"] |= not self.quarantine
        self.claim = claim | {key: body[key] for key in claim.keys() & body.keys()}
        if body.get("quarantine"):
            self.quarantine = "requested"
        is_owed = self.claim["release"] and self.quarantine
        if not self.claim["expires_in_seconds"] and not is_owed:
            self.claim = NO_CLAIM
        return self.claim | {"stored": not self._unstored}, 200

    @property
    def _has_helper(self):
        return self._statuses >= self.helper_after or not self.running

    def _check_confirmation(self, body):
        """Stricter than a device, which lets a client leave the digests out."""
        if self.on_trial:
            self._need_an_admin()
            if body.pop("firmware_sha256", None) != self.running_firmware["sha256"]:
                raise Refusal("another firmware is running", 409)
        super()._check_confirmation(body)

    def _install_firmware(self, image):
        self.upload, self.passing = None, ["installing"]
        described = firmware_image.describe(image)
        signed, signature = image[:-256], image[-256:]
        try:
            self.key.verify(signature, signed, padding.PKCS1v15(), hashes.SHA256())
        except InvalidSignature:
            self._tell("altered")
            return
        idle = "b" if self._firmware_slot("confirmed") == "a" else "a"
        self.firmware_slots[idle] = {
            "state": "trial",
            "security_version": described.security_version,
            "size": len(image),
            "sha256": described.sha256,
        }
        self.firmware_versions[idle] = described.version
        self.state = "installed"
        self._tell("installed")

    def _status(self):
        status = super()._status() | {"claim": self.claim, "firmware": None}
        self._statuses += 1
        if self._has_helper:
            self._unstored = []
        if self.on_trial and not self.trial_has_store:
            status["claim"] = None
        if status["claim"]:
            status["store"] = {"courier": self._has_helper, "unstored": self._unstored}
        if status["update"]["state"] == "starting":
            return status
        status["firmware"] = {
            "version": self.firmware_versions.get(self.firmware, "0.1.0"),
            "sha256": self.running_firmware["sha256"],
            "security_version": self.running_firmware["security_version"],
            "running_slot": self.firmware,
            "on_trial": self.on_trial,
            "updates": self.takes_firmware,
        }
        if self.takes_firmware:
            status["firmware"] |= {
                "holds_only": self.holds_only,
                "minimum_version": self.firmware_minimum,
                "recovery_version": RECOVERY["security_version"],
                "keys": [key_name(self.key)],
                "slots": self.firmware_slots,
                "last_result": self.firmware_result,
            }
        return status

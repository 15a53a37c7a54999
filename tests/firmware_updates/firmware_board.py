# SPDX-License-Identifier: BSD-3-Clause
"""A tiny board that boots through the real SPL, and takes firmware updates."""

import hashlib

from tiny_board import TinyBoard, tiny_image

from build.image import layout
from cna.firmware_image import MAX_BYTES, is_firmware

FIRMWARE_SLOTS = dict(zip("ab", layout.FIRMWARE_SLOTS, strict=True))
RECOVERY = "recovery"
DEVELOPMENT = {"agent.development_key": True}


def digest(image):
    return hashlib.sha256(image).hexdigest()


class FirmwareBoard(TinyBoard):
    """install() and upload() take either kind of image. save() has both kinds."""

    def __init__(self, new_board, conduct="idles", **arguments):
        arguments.setdefault("firmware_updates", True)
        super().__init__(new_board, conduct, slot=tiny_image(1), **arguments)

    def image(self, *arguments, **options):
        """Takes the arguments of Board.firmware_image()."""
        return self.board.firmware_image(*arguments, **options)

    def send(self, image, route=None):
        super().send(image, route or ("firmware" if is_firmware(image) else "image"))

    def offer(self, image, route=None):
        """Whether the upload is "installed", or U-Boot is still "holding"."""
        self.send(image, route)
        return self.expect(r"CNA: (holding|installed).*\n")[1]

    def try_out(self, *images):
        """What boots once all of these are installed."""
        for image in images:
            self.install(image)
        self.release()
        return self.after("boot")

    def belongings(self):
        """What no change of firmware may cost it."""
        status = self.board.agent.wait()
        rules = self.board.agent.call("GET", "/v1/firewall")["rules"]
        return status["identity"], status["update"]["slots"], len(rules)

    def adopt(self, *images):
        """Install, try and confirm them."""
        assert self.try_out(*images) == self.after("confirm") != "hold"

    def firmware(self):
        return self.board.agent.wait()["firmware"]

    def summary(self):
        """What runs, the slots' states, the minimum version and the last result."""
        firmware = self.firmware()
        states = (firmware["slots"][name]["state"] for name in FIRMWARE_SLOTS)
        code = (firmware["last_result"] or {}).get("code")
        return firmware["running_slot"], *states, firmware["minimum_version"], code

    def reason(self):
        return self.firmware()["last_result"]["reason"]

    def firmware_slot(self, name):
        return self.read(FIRMWARE_SLOTS[name], MAX_BYTES)

    def put_firmware(self, name, content):
        """As Linux can."""
        self.overwrite(FIRMWARE_SLOTS[name], content)

    def wipe_firmware(self, *names):
        for name in names or FIRMWARE_SLOTS:
            self.put_firmware(name, bytes(MAX_BYTES))

# SPDX-License-Identifier: BSD-3-Clause
"""A device in the field gets a new flash.bin, and then firmware under a user's keys."""

import random

from firmware_board import FIRMWARE_SLOTS, RECOVERY, FirmwareBoard, digest
from tiny_board import tiny_image

from build import uboot
from build.firmware import firmware
from build.image import LAB_USER_AREA, layout
from build.paths import CHECKOUT
from build.service import AGENT
from cna.cli import main
from cna.firmware_release import Release
from cna.firmware_tree import Version

# The lab's own key has 2,048.
KEY_BITS = (3072, 4096)
RULES = [{"direction": "out", "action": "drop"}]


def test_flash_bin_alone_moves_a_device_to_layout_2(new_board, tmp_path, pytestconfig):
    for bits in KEY_BITS:
        assert main(["image", "key", f"{tmp_path}/{bits}", f"--bits={bits}"]) == 0
    keys = tmp_path / "firmware-keys.pub"
    keys.write_text("".join((tmp_path / f"{n}.pub").read_text() for n in KEY_BITS))
    new = FirmwareBoard(new_board, settings={"update.firmware_key": keys})
    flash_bin = new.read(-LAB_USER_AREA, layout.BOOT_PARTITION_SIZE)

    device = FirmwareBoard(new_board, firmware_updates=False, spl=True)
    agent = device.board.agent

    device.start()
    device.install(tiny_image(2))
    agent.set_rules(RULES)
    device.release()
    assert device.after("boot") == device.after("confirm") == 2
    assert not device.firmware()["updates"]
    before = device.belongings()

    device.board.power_off()
    # In layout 1 this space was anyone's.
    for name in FIRMWARE_SLOTS:
        device.put_firmware(name, random.Random(name).randbytes(4096))
    device.overwrite(-LAB_USER_AREA, flash_bin)
    assert device.start() == 2
    assert device.summary() == (RECOVERY, "empty", "empty", 1, None)
    assert device.belongings() == before

    config = new.board.config
    root = pytestconfig.getoption("firmware_root") or CHECKOUT
    for version, bits in enumerate(KEY_BITS, 2):
        named = Version(f"signed by {bits}", version)
        release = Release.checked(config, named, tmp_path / f"{bits}.key")
        image = release.image(firmware(config, root, AGENT).bin, uboot.build(root).bin)
        device.adopt(image)
        running = device.firmware()
        assert (running["version"], running["sha256"]) == (named.text, digest(image))
    assert device.belongings() == before

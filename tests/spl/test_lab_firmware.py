# SPDX-License-Identifier: BSD-3-Clause
"""What the lab makes of a board with the real SPL, and of its firmware images."""

import pytest

from build import releases
from cna import firmware_image
from cna.image_keys import key_name
from lab.boot_watch import KERNEL_STARTS, failing_early
from lab.errors import BoardDied, LabError
from lab.firmware_images import CONDUCTS


def test_a_boot_that_spl_gives_up_ends_the_wait_with_its_message(new_board):
    board = new_board(spl=True, cores=1, qemu_args=["-S"], wait=False)
    board.set_switch("/machine/ddrphy", "training-fails", True)
    board.qmp("cont")
    with pytest.raises(BoardDied, match="DRAM training failed"), failing_early(board):
        board.console.expect(KERNEL_STARTS, board.boot_timeout)


def test_firmware_images_are_as_asked(new_board):
    board = new_board(
        service="agent", firmware_updates=True, qemu_args=["-S"], wait=False
    )
    made = firmware_image.describe(
        board.firmware_image(7, "seven", None, {"update.board": "another"})
    )
    assert (made.security_version, made.version, made.board) == (7, "seven", "another")
    assert made.key_name == key_name(releases.public_key(releases.FIRMWARE))

    made = firmware_image.describe(
        board.firmware_image(key=None, revokes=[releases.OTHER])
    )
    assert made.key_name is None
    assert list(made.revokes) == [key_name(releases.public_key(releases.OTHER))]

    images = {board.firmware_image(conduct=each) for each in (None, *CONDUCTS)}
    assert len(images) == 1 + len(CONDUCTS)
    with pytest.raises(LabError, match="the conduct is one of"):
        board.firmware_image(conduct="sulks")


def test_only_the_agent_takes_a_firmware(new_board):
    with pytest.raises(LabError, match='the service "agent"'):
        new_board(firmware_updates=True)

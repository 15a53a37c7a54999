# SPDX-License-Identifier: BSD-3-Clause
"""From the boot ROM's model to Linux, by the SPL that `make image` builds."""

import pytest
from test_lockdown_boot import assert_locked_down

from build.image import layout
from build.image.vendor import PLACEHOLDER_MARK

CHAIN = r"(?s)U-Boot SPL 20.*BL31: v2.*U-Boot 20.*Starting kernel.*lab: shell ready"


def hab_verdicts(board):
    return board.get_switch("/machine/rom", "hab-verdicts").splitlines()


def test_linux_boots_on_a_board_that_is_locked_down(new_board):
    board = new_board(spl=True)
    assert_locked_down(board.console.expect(CHAIN)[0])
    assert board.run("nproc").output.strip() == "4"
    board.assert_linux_answers()
    board.assert_trusted_answers()
    with board.emmc.open("rb") as emmc:
        emmc.seek(layout.FLASH_OFFSET)
        assert emmc.read(len(PLACEHOLDER_MARK)) == PLACEHOLDER_MARK


@pytest.mark.parametrize("closed", [True, False])
def test_hab_passes_the_labs_signatures_and_the_agent_has_its_key(new_board, closed):
    board = new_board(hab=True, closed=closed, service="agent", cores=1, wait=False)
    # The handshake proves the key: CAAM's on a closed part, else that of the fuses.
    assert board.agent.wait()["protected"]
    assert hab_verdicts(board) == ["passed", "passed"]


@pytest.mark.long
def test_a_closed_part_boots_again_after_each_kind_of_reset(new_board):
    board = new_board(spl=True, closed=True, service="agent", cores=2)
    for restart in (board.reboot, board.reboot_from_linux, board.power_cycle):
        start = board.console.mark()
        restart()
        assert_locked_down(board.console.expect(CHAIN, since=start)[0])


@pytest.mark.long
@pytest.mark.parametrize("mode", ["native", "stock"])
def test_spl_starts_the_unprotected_firmware_too(new_board, mode):
    board = new_board(mode=mode, spl=True, cores=2)
    board.console.expect(CHAIN)
    board.assert_linux_answers()

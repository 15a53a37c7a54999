# SPDX-License-Identifier: BSD-3-Clause
"""The lockdown as the board starts and restarts, and what its self-check says."""

import re
import shutil

import pytest
import soc_map as soc
from lockdown_probes import EmmcDma, peek_word

from build.image import LAB_USER_AREA, layout
from build.paths import CHECKOUT

PROTECTIONS = (
    *("memory", "enet", "dma", "controllers", "domains", "tick", "secrets"),
    *("clocks", "pads", "watchdog"),
)
CLAIM = "CNA: the board is locked down"
NO_CLAIM = "CNA: NOT PROTECTED"


def self_check(board, since=0):
    """What a boot has printed, once the self-check has ended."""
    board.console.expect(f"{CLAIM}|{NO_CLAIM}", since=since)
    return board.console.text(since)


def verdicts(printed):
    lines = re.findall(r"CNA: (ok|MISSING|off) (\w+):", printed)
    return {name: verdict for verdict, name in lines}


def assert_locked_down(printed):
    assert verdicts(printed) == dict.fromkeys(PROTECTIONS, "ok")
    assert CLAIM in printed
    assert NO_CLAIM not in printed


def assert_missing(printed, *names):
    expected = {name: "MISSING" if name in names else "ok" for name in PROTECTIONS}
    assert verdicts(printed) == expected
    assert NO_CLAIM in printed
    assert CLAIM not in printed


def test_self_check_reports_each_protection_before_u_boot_starts(board):
    before_u_boot, banner, _ = self_check(board).partition("U-Boot 20")
    assert banner
    assert_locked_down(before_u_boot)


def test_self_check_misses_each_protection_that_is_left_out(
    new_board, tmp_path, pytestconfig
):
    sources = pytestconfig.getoption("firmware_root") or CHECKOUT
    for folder in ("services", "apps", "tf-a-plat"):
        shutil.copytree(sources / folder, tmp_path / folder)
    set_up = tmp_path / "tf-a-plat/common/mx8_bl31_setup.c"
    set_up.write_text(re.sub(r"mx8_(lock_\w+|tick_setup)\(\);", "", set_up.read_text()))
    board = new_board(firmware_root=tmp_path, wait=False)
    assert_missing(self_check(board), *PROTECTIONS)


@pytest.mark.parametrize("holds", ["gate-holds", "root-holds"])
def test_self_check_misses_a_hold_that_the_soc_ignores(new_board, holds):
    board = new_board(machine={holds: "off"}, wait=False)
    assert_missing(self_check(board), "clocks")


def test_self_check_withholds_its_claim_when_enets_sa_index_is_not_found(new_board):
    board = new_board(machine={"enet-sa-index": "20"}, wait=False)
    assert_missing(self_check(board), "dma")


@pytest.mark.guarantee("G5")
def test_enets_sa_index_is_found_where_usdhc1_usually_is(new_board):
    board = new_board(machine={"enet-sa-index": "9"}, cores=1, wait=False)
    assert_locked_down(self_check(board))
    assert peek_word(board, soc.CSU_SA) == 0xFFFF_FFFF & ~(1 << 2 * 9)
    board.wait_ready()
    with EmmcDma(board) as dma:
        assert not dma.read(board.config.secure_base)
    board.assert_trusted_answers()


@pytest.mark.guarantee("G5")
def test_enet_is_already_closed_to_u_boot(new_board):
    board = new_board(wait=False, cores=1, qemu_args=["-S"])
    with board.emmc.open("r+b") as image:
        # With nothing to boot, U-Boot stays at its prompt.
        image.seek(LAB_USER_AREA + layout.SLOT_A.offset)
        image.write(bytes(4))
    board.qmp("cont")
    board.console.expect(r"\n=> ", since=0)
    board.console.send(f"md.l {soc.ENET:x} 1")
    external_abort_at_its_own_level = rf"esr 0x96000[02]10, far {soc.ENET:#x}"
    board.console.expect(external_abort_at_its_own_level, since=0)

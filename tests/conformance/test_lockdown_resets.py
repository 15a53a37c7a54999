# SPDX-License-Identifier: BSD-3-Clause
"""Resets, the watchdog and power-off, whatever Linux has done to them."""

import shutil
import subprocess

import pytest
import soc_map as soc
from lockdown_probes import BUS_ERROR, devmem_script
from monitor_calls import Result
from rogue_driver import guest_files  # noqa: F401
from sabotage import WDOG_ROOT, pad_mux
from test_lockdown_boot import assert_locked_down, self_check

from build import system
from cna import fdt

pytestmark = pytest.mark.guarantee("G6")
pytest_plugins = ["rogue_fixtures"]

WDOG_B, GPIO = 2, 0
WATCHDOG_CALL = 0x8200_3D06
SET_TIMEOUT, ENABLE, PET, GET_TIME_LEFT = 1, 2, 3, 4
AS_RELEASED = {
    "lockdown.pads": False,
    "lockdown.power": False,
    "lockdown.watchdog_seconds": 0,
}
STOP_WATCHDOGS_CLOCK = devmem_script([(soc.WDOG_GATE, 0), (WDOG_ROOT, 0)])
LET_WATCHDOG_RUN_OUT = "watchdog -F -T 1 -t 3600 /dev/watchdog"


def last_reset(board):
    return board.get_switch("/machine", "last-reset")


@pytest.mark.core
@pytest.mark.needs("reset")
@pytest.mark.parametrize(
    "command", [LET_WATCHDOG_RUN_OUT, "reboot -f"], ids=["watchdog", "psci"]
)
def test_board_comes_back_locked_down_after_a_reset(target, command):
    target.run(STOP_WATCHDOGS_CLOCK)
    since = target.console.mark()
    target.console.send(command)
    assert_locked_down(self_check(target, since))
    target.wait_ready(since)
    if "lab" in target.features:
        assert last_reset(target) == "pad"


def test_linux_cannot_reach_the_monitors_watchdog(target):
    access = target.run(f"devmem {soc.WDOG1:#x} 16", check=False)
    assert access.status == BUS_ERROR


def test_linuxs_watchdog_checks_its_calls_and_can_be_stopped(onlooker):
    def call(operation, argument=0):
        return onlooker.smc(WATCHDOG_CALL, operation, argument)

    assert [call(SET_TIMEOUT, s).x0 for s in (0, 86401)] == [Result.INVALID] * 2
    assert call(GET_TIME_LEFT + 1).x0 == Result.NOT_SUPPORTED
    assert [call(SET_TIMEOUT, 86400).x0, call(PET).x0] == [Result.OK] * 2
    assert call(GET_TIME_LEFT).x1 == 0
    call(ENABLE, 1)
    assert 80000 < call(GET_TIME_LEFT).x1 < 86400
    call(ENABLE, 0)
    assert call(GET_TIME_LEFT).x1 == 0
    call(SET_TIMEOUT, 60)


def test_linuxs_watchdog_keeps_the_trees_timeout(new_board, monkeypatch, tmp_path):
    tree = tmp_path / "board.dtb"
    shutil.copyfile(system.cna_dtb(), tree)
    (node,) = (p for p in fdt.properties(tree.read_bytes()) if p.endswith("@30280000"))
    subprocess.run(["fdtput", tree, node, "timeout-sec", "77"], check=True)
    monkeypatch.setattr(system, "cna_dtb", lambda: tree)
    assert "timeout=77 sec" in new_board(cores=1).run("dmesg | grep smc_wdt").output


def test_the_watchdog_resets_a_board_whose_monitor_no_longer_ticks(new_board):
    settings = {"lockdown.watchdog_seconds": 1}
    # With sleep=on, QEMU misses the next timer when the one it waits for is removed.
    icount = "shift=0,sleep=off"
    board = new_board(settings=settings, cores=1, icount=icount, wait=False)
    board.wait_shell()
    # The monitor feeds it for longer than its timeout.
    board.run("sleep 1.5")
    assert last_reset(board) == "power-on"
    since = board.console.mark()
    board.set_switch("/machine", "counter-stopped", True)
    assert_locked_down(self_check(board, since))
    assert last_reset(board) == "timeout-pad"


def test_without_the_keys_linux_has_the_watchdog_and_cannot_stop_a_reset(new_board):
    board = new_board(settings=AS_RELEASED, cores=1)
    assert "CNA: off watchdog" in board.console.text()
    assert "30280000" in board.run("ls /sys/bus/platform/drivers/imx2-wdt").output
    board.run("watchdog -T 120 -t 60 /dev/watchdog")
    # The pull-up keeps the line high.
    board.run(f"{STOP_WATCHDOGS_CLOCK} && devmem {pad_mux(WDOG_B):#x} 32 {GPIO}")
    board.reboot_from_linux()
    assert last_reset(board) == "software"

    board.console.send("poweroff -f")
    assert board.wait_exit()[0] == 0


@pytest.mark.dirty
def test_poweroff_stops_only_linux(target):
    since = target.console.mark()
    target.console.send("poweroff -f")
    target.console.expect("reboot: Power down", since=since)
    for _ in range(20):
        target.peer.echo(attempts=1)
    assert "BL31" not in target.console.text(since)

# SPDX-License-Identifier: BSD-3-Clause
"""Linux has the clock, pad and GPIO controllers, and cannot mute the service."""

import re

import enet_map as enet
import pytest
import sabotage
import soc_map as soc
from debugger import Debugger
from everyday import (
    ENET,
    counter_switched_off,
    require_service,
    shell_without_timers,
    trusted_traffic,
)
from lockdown_probes import BUS, BUS_ERROR, peek_word
from monitor_calls import COUNTERS, REG_READ
from rogue_driver import Rogue, smc, wait_until
from rogue_driver import guest_files as rogue_files
from sabotage import CLEAR, HELD, PATTERNS, PLLS, SYS_PLL1, SYS_PLL2

from lab.errors import Timeout

pytestmark = pytest.mark.guarantee("G6")

NO_WATCHDOG = {"lockdown.watchdog_seconds": 0}
ROUNDS = 4 * PATTERNS
OUTPUT_266_MHZ, OUTPUT_125_MHZ, BYPASS = 1 << 21, 1 << 13, 1 << 4
WFI = "0xd503207f"


def guest_files():
    return {**sabotage.guest_files(), **rogue_files()}


def word(target, address):
    return int(target.run(f"devmem {address:#x}").output, 16)


def assert_both_are_heard_through(target, registers):
    """No trusted request is repeated, and Linux's datagrams do arrive."""
    with trusted_traffic(target), sabotage.sabotage(target, registers) as from_linux:
        from_linux.take(ROUNDS)


def test_service_outlives_the_gating_of_unused_clocks_with_no_driver(new_board):
    board = new_board(driver=False, cores=1, wait=False)
    assert board.console.expect(r"CNA: (\w+) clocks")[1] == "ok"
    board.wait_ready()
    assert "clk: Disabling unused clocks" in board.run("dmesg").output
    assert "eth0" not in board.run("ls /sys/class/net").output
    assert "cna" not in board.run("ls /sys/firmware/devicetree/base").output
    assert word(board, soc.ENET_GATE) & 3 != 3
    board.assert_trusted_answers()


@pytest.mark.core
def test_an_ordinary_linux_meets_no_hold(new_board):
    board = new_board(cores=1, files=rogue_files())
    assert "failed to reparent" not in board.run("dmesg").output
    counted = Rogue(board).run("counters")[0]
    counters = dict(zip(COUNTERS, counted.split(), strict=True))
    assert [counters[n] for n in ("clock_repairs", "bus_errors", "denied")] == ["0"] * 3
    assert board.get_switch("/machine", "orphaned-clocks") == 0


def test_linux_boots_if_a_locked_root_answers_with_an_error(new_board):
    machine = {"refused-root-faults": "on"}
    board = new_board(machine=machine, cores=1, qemu_args=["-S"], wait=False)
    board.set_switch(BUS, "refused-stores", "serror")
    board.qmp("cont")
    board.wait_ready()
    assert "CNA: ok clocks" in board.console.text()


@pytest.mark.dirty
def test_whenever_linux_is_heard_between_its_bursts_so_is_the_service(target):
    require_service(target)
    assert_both_are_heard_through(target, HELD)

    # The PLLs are Linux's until it is caught, which may cost both worlds a frame.
    counters = Rogue(target)
    with sabotage.sabotage(target, PLLS):
        counters.wait_counted(lambda counted: counted["clock_repairs"])
    target.wait_reachable()
    assert_both_are_heard_through(target, HELD | PLLS)


def test_the_bursts_do_mute_the_service_with_the_pads_left_open(new_board):
    settings = {"lockdown.pads": False}
    board = new_board(settings=settings, cores=1, files=guest_files())
    assert "CNA: off pads" in board.console.text()
    assert board.run(f"devmem {soc.GPR1:#x}", check=False).status == BUS_ERROR
    transmit_pads = {sabotage.pad_mux(pin): 5 for pin in range(18, 24)}
    lost = board.get_switch(ENET, "link-lost")
    with sabotage.sabotage(board, transmit_pads), pytest.raises(Timeout):
        for _ in range(1000):
            board.peer.echo(attempts=1, timeout=1)
    assert board.get_switch(ENET, "link-lost") > lost


def test_with_the_key_the_plls_close_at_linuxs_first_frame(new_board):
    settings = {"lockdown.plls": True}
    board = new_board(settings=settings, cores=1, driver=False, files=guest_files())
    rewrite = f"devmem {SYS_PLL2:#x} 32 {word(board, SYS_PLL2):#x}"
    board.run(rewrite)
    board.run("lab-network up && lab-network wait")
    board.assert_linux_answers()
    assert board.run(rewrite, check=False).status == BUS_ERROR
    assert_both_are_heard_through(board, HELD | PLLS)


@pytest.fixture
def stopped_counter(new_board):
    """With no tick, only Linux's calls enter the monitor."""
    board = new_board(cores=1, files=rogue_files(), settings=NO_WATCHDOG)
    rogue = Rogue(board)
    with counter_switched_off(board):
        yield board, rogue


def spoil(board, pll, bits):
    board.run(f"devmem {pll:#x} 32 {word(board, pll) ^ bits:#x}")


def test_a_call_with_the_bus_clock_stopped_does_not_hang_the_monitor(stopped_counter):
    board, rogue = stopped_counter
    before = word(board, SYS_PLL1)
    spoil(board, SYS_PLL1, OUTPUT_266_MHZ)
    rogue.read(enet.MIBC)
    assert board.get_switch(ENET, "stalls") == 0
    assert word(board, SYS_PLL1) == before


@pytest.mark.parametrize("bits", [OUTPUT_125_MHZ, BYPASS], ids=["off", "detuned"])
def test_a_reply_from_within_linuxs_call_leaves_at_the_right_rate(
    stopped_counter, bits
):
    board, _ = stopped_counter
    spoil(board, SYS_PLL2, bits)
    board.peer.echo(attempts=1)


def first_core_is_free(board):
    """Whether it is outside the monitor, or asleep in it. The board is stopped."""

    def ask(line):
        return board.qmp("human-monitor-command", **{"command-line": line})

    registers = ask("info registers")
    pc = int(re.search(r"PC=(\w+)", registers)[1], 16)
    return " EL3" not in registers or WFI in ask(f"x/1wx {pc - 4:#x}")


def test_another_core_frees_a_monitor_that_has_stalled(new_board):
    """Linux has one try, so a debugger stops the clock until it wins the race."""

    def has_stalled():
        return board.get_switch(ENET, "stalls") > 0

    def race():
        board.qmp("stop")
        # In a tick that began before the counter stopped, it would stall too.
        if not first_core_is_free(board):
            board.qmp("cont")
            return False
        debugger.write_words([(SYS_PLL1, running ^ OUTPUT_266_MHZ)])
        board.qmp("cont")
        wait_until(lambda: has_stalled() or peek_word(board, SYS_PLL1) == running, bool)
        return has_stalled()

    with Debugger() as debugger:
        board = new_board(
            cores=2,
            files=rogue_files(),
            settings=NO_WATCHDOG,
            qemu_args=debugger.qemu_args,
            wait=False,
        )
        board.qmp("cont")
        board.wait_ready()
        running = peek_word(board, SYS_PLL1)
        # Nothing else of Linux's may call the monitor, and no core may tick.
        board.run("ip link set eth0 down")
        rogue = Rogue(board)
        rogue.repeat(1, smc(REG_READ, enet.MIBC))
        board.set_switch("/machine", "counter-stopped", True)
        wait_until(race, bool)
    board.set_switch("/machine", "counter-stopped", False)
    board.assert_trusted_answers()
    assert rogue.stop()


@pytest.mark.guarantee("G3")
def test_linux_cannot_stop_the_counter(target):
    require_service(target)
    target.run(f"devmem {soc.COUNTER_GATE + CLEAR:#x} 32 {sabotage.ALL:#x}")
    start = word(target, soc.COUNTER_READ + 8)
    wait_until(lambda: word(target, soc.COUNTER_READ + 8), lambda now: now != start)


@pytest.mark.guarantee("G3")
def test_service_answers_while_linux_gates_a_counter_that_is_not_held(new_board):
    board = new_board(
        machine={"gate-holds": "off"},
        cores=1,
        settings=NO_WATCHDOG,
        kernel_args="clk_ignore_unused",
    )
    with shell_without_timers(board):
        board.run(f"devmem {soc.COUNTER_GATE + CLEAR:#x} 32 {sabotage.ALL:#x}")
        stopped_at = word(board, soc.COUNTER_READ + 8)
        board.wait_reachable()
        assert word(board, soc.COUNTER_READ + 8) == stopped_at
        board.run(f"devmem {soc.COUNTER_GATE:#x} 32 3")

    # Nor does a reset rest on the hold.
    board.run(f"devmem {soc.WDOG_GATE:#x} 32 0")
    since = board.console.mark()
    board.console.send("reboot -f")
    board.console.expect("BL31: v2", since=since)

# SPDX-License-Identifier: BSD-3-Clause
"""What a running core sees of a stopped clock and of a locked root."""

from contextlib import contextmanager
from pathlib import Path

import pytest
from enet_driver import BASE, ECR, PALR, PATH
from qtest_machine import QtestMachine, assemble
from rogue_driver import wait_until
from soc_map import DRAM
from soc_wiring import root

SOURCE = Path(__file__).with_name("waiting_cores.S")
MAILBOX = DRAM + 0x10_0000
OUTCOME, VALUE, OPEN_THE_GATE = MAILBOX, MAILBOX + 4, MAILBOX + 8
COMPLETED, ABORTED = 1, 2
ECR_AT_RESET = 0xF000_0000


@contextmanager
def running(folder, target, access, *arguments):
    macros = [f"-DMAILBOX={MAILBOX}", f"-DTARGET={target}", f"-DACCESS={access}"]
    program = assemble(SOURCE, folder, *macros)
    loader = f"loader,file={program},addr={DRAM:#x},cpu-num=0"
    with QtestMachine("-smp", "2", "-device", loader, *arguments, accel="tcg") as soc:
        yield soc


def outcome(soc):
    return wait_until(lambda: soc.readl(OUTCOME), lambda n: n in (COMPLETED, ABORTED))


@pytest.mark.parametrize("timing", [(), ("-icount", "0")], ids=["threads", "icount"])
@pytest.mark.parametrize(
    ("register", "access", "value"),
    [
        (ECR, "ldr w1, [x0]", ECR_AT_RESET),
        (PALR, "mov w1, #7; str w1, [x0]; ldr w1, [x0]", 7),
    ],
    ids=["load", "store"],
)
def test_core_waits_until_another_opens_the_gate(
    tmp_path, timing, register, access, value
):
    with running(tmp_path, BASE + register, access, *timing) as soc:
        wait_until(lambda: soc.get(PATH, "stalls"), bool)
        assert soc.readl(OUTCOME) == 0
        soc.writel(OPEN_THE_GATE, 3)
        assert (outcome(soc), soc.readl(VALUE)) == (COMPLETED, value)
        assert soc.get(PATH, "stalls") == 1


def test_reset_frees_a_waiting_core(tmp_path):
    with running(tmp_path, BASE + ECR, "ldr w1, [x0]") as soc:
        wait_until(lambda: soc.get(PATH, "stalls"), bool)
        soc.qmp("system_reset")
        assert wait_until(lambda: soc.get(PATH, "stalls"), lambda n: n > 1) == 2


@pytest.mark.parametrize(("faults", "end"), [("off", COMPLETED), ("on", ABORTED)])
def test_switch_makes_a_refused_write_of_a_root_fault(tmp_path, faults, end):
    lock_and_write = "mov w1, #0x84000000; str w1, [x0, #0x70]; str wzr, [x0]"
    switch = ("-machine", f"refused-root-faults={faults}")
    with running(tmp_path, root(83), lock_and_write, *switch) as soc:
        assert outcome(soc) == end

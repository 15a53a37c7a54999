# SPDX-License-Identifier: BSD-3-Clause
"""The host's half of saboteur/, and every register that bears on ENET.

The numbers are from U-Boot's clock_imx8mq.h and Linux's imx8mq-pinfunc.h.
"""

from contextlib import contextmanager
from pathlib import Path

import soc_map as soc

from build.cache import cached
from build.step import CROSS_COMPILE
from lab.frames import udp_to

PROGRAM = "/root/saboteur"
PORT = 4999
ALL = 0xFFFF_FFFF
SET, CLEAR, TOGGLE = 4, 8, 12
PATTERNS = 3

ENET_AXI_ROOT, ENET_REF_ROOT, ENET_TIMER_ROOT, GIC_ROOT, WDOG_ROOT = ROOTS = [
    soc.CCM + 0x8000 + 0x80 * root for root in (17, 83, 84, 100, 114)
]
GATES = [
    *(soc.CCM + 0x4000 + 0x10 * n for n in (10, 64, 57, 71, 83, 92, *range(27, 32))),
    *(soc.CCM + 0x800 + 0x10 * n for n in (16, 18, 25, 31, 32)),
]
# ACCESS_CTRL first, in case it unlocks. Then TARGET_ROOT, MISC, POST and PRE.
ROOT_REGISTERS = (0x70, 0x00, 0x10, 0x20, 0x30)
# The PHY's reset and ENET's fourteen, by their number in GPIO1.
PINS = (9, *range(16, 30))
SYS_PLL1, SYS_PLL2 = soc.ANATOP + 0x30, soc.ANATOP + 0x3C


def pad_mux(pin):
    return soc.IOMUXC + 0x028 + 4 * pin


def pad_control(pin):
    return soc.IOMUXC + 0x290 + 4 * pin


def _whole(addresses):
    return dict.fromkeys(addresses, ALL)


# Each group has addresses, with the bits to spoil.
GROUPS = {
    "gates": _whole(gate + alias for gate in GATES for alias in (0, SET, CLEAR)),
    "roots": _whole(
        root + register + alias
        for root in ROOTS
        for register in ROOT_REGISTERS
        for alias in (0, SET, CLEAR, TOGGLE)
    ),
    "pads": _whole([*map(pad_mux, PINS), *map(pad_control, PINS), soc.IOMUXC + 0x4C0]),
    "gprs": _whole(soc.GPR + 4 * n for n in (1, 4, 5)),
    "oscillator": {soc.XTALOSC: 0x1F00},
    # The direction, then the data.
    "gpio": dict.fromkeys([soc.GPIO1 + 4, soc.GPIO1], sum(1 << pin for pin in PINS)),
}
PLLS = _whole(pll + register for pll in (SYS_PLL2, SYS_PLL1) for register in (0, 4, 8))
HELD = {address: mask for group in GROUPS.values() for address, mask in group.items()}


def guest_files():
    source = Path(__file__).with_name("saboteur")
    flags = (source / "compile_flags.txt").read_text().split()
    # Small, since a real board gets it through its console.
    flags += ["-Os", "-s", "-Wl,-z,max-page-size=4096", "-Wall", "-Werror"]

    def produce(step):
        step.run([f"{CROSS_COMPILE}gcc", *flags, source / "saboteur.c", "-o", "out"])

    return {PROGRAM: cached("saboteur", [source, *flags], produce) / "out"}


@contextmanager
def sabotage(target, registers):
    """Yields the datagrams that Linux sends between its bursts."""
    arguments = " ".join(f"{address:x}:{mask:x}" for address, mask in registers.items())
    with target.wire.capture(udp_to(PORT)) as sent:
        target.run(f"chmod +x {PROGRAM}")
        job = target.start(f"{PROGRAM} {target.host.ip} {PORT} {arguments}")
        yield sent
        job.stop()

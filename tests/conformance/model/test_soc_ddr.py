# SPDX-License-Identifier: BSD-3-Clause
"""The regulators, and the steps of U-Boot's ddr_init() that DRAM cannot do without."""

import pytest
from rogue_driver import wait_until
from rom_machine import RAILS, RomMachine
from soc_machine import MACHINE
from soc_map import ANATOP, CCM, DDRC, DRAM, GPC, GPIO1, GPIO2, SRC

I2C_CONTROL, I2C_STATUS, I2C_DATA = 0x30A2_0008, 0x30A2_000C, 0x30A2_0010
MUX, REGULATOR = 0x70, 0x60
DDR_RESETS = SRC + 0x1000
PWRCTL, DFIMISC, PCTRL = DDRC + 0x30, DDRC + 0x1B0, DDRC + 0x490
PASSED, FAILED = 0x07, 0xFF


def phy(register):
    return 0x3C00_0000 + 4 * register


STEPS = {
    "power": [(GPC + 0xEC, 0xFFFF), (GPC + 0xF8, 1 << 5)],
    "release": [(DDR_RESETS, 0x8F00_0000)],
    # 400 MHz: 25 MHz * 2 * 40 / 30 * 12 / 2.
    "clock": [(ANATOP + 0x68, 29 << 19 | 39 << 13 | 11 << 7 | 1 << 1)],
    "firmware": [(phy(0x50000), 0x1234)],
    "message": [(phy(0x54003), 1600)],
    "hand over": [(phy(0xD0000), 1)],
    "train": [(phy(0xD0099), 9), (phy(0xD0099), 1), (phy(0xD0099), 0)],
    "start": [(DFIMISC, 1 << 5)],
    "complete": [(DFIMISC, 1)],
    "wake": [(PWRCTL, 0)],
    "port": [(PCTRL, 1)],
}


def send(soc, address, *data):
    """Whether the device on I2C1 answered."""
    soc.command(f"writeb {I2C_CONTROL:#x} 0xb0")
    soc.command(f"writeb {I2C_DATA:#x} {address << 1}")
    answered = not int(soc.command(f"readb {I2C_STATUS:#x}")[0], 16) & 1
    for byte in data if answered else ():
        soc.command(f"writeb {I2C_DATA:#x} {byte}")
    soc.command(f"writeb {I2C_CONTROL:#x} 0x80")
    return answered


def setting(millivolts):
    return 0x80 | (millivolts - 600) // 10


def voltages(soc):
    return [soc.get(path, "millivolts") for path in RAILS.values()]


def start_dram(soc, leave_out=None, millivolts=1100):
    assert send(soc, MUX, 1 << 1)
    assert send(soc, REGULATOR, 0, setting(millivolts))
    soc.write_all([(DDR_RESETS, 0x8F00_000F), (PWRCTL, 0xA0)])
    for name, writes in STEPS.items():
        soc.write_all([] if name == leave_out else writes)


def mail(soc):
    return None if soc.readl(phy(0xD0004)) & 1 else soc.readl(phy(0xD0032))


def dram_works(soc):
    return soc.access("cpu-secure", DRAM) == "rw"


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    with RomMachine(tmp_path_factory.mktemp("ddr"), b"") as soc:
        yield soc


@pytest.fixture
def bare(machine):
    machine.reset()
    return machine


def test_dram_works_from_its_start_until_a_reset(bare):
    assert not dram_works(bare)
    start_dram(bare)
    assert (mail(bare), dram_works(bare)) == (PASSED, True)
    bare.writel(phy(0xD0031), 0)
    assert mail(bare) is None
    bare.reset()
    assert not dram_works(bare)
    start_dram(bare)
    bare.writel(DDR_RESETS, 0x8F00_000F)
    assert not dram_works(bare)


@pytest.mark.parametrize(
    ("step", "answer", "outcomes"),
    [
        ("power", None, ["no power"]),
        ("release", None, ["held in reset"]),
        ("clock", FAILED, ["wrong clock"]),
        ("firmware", None, ["no firmware"]),
        ("message", FAILED, ["wrong clock"]),
        ("hand over", None, ["no access to its memories"]),
        ("train", None, []),
        *((step, PASSED, ["passed"]) for step in ("start", "complete", "wake", "port")),
    ],
)
def test_dram_needs_each_step(bare, step, answer, outcomes):
    start_dram(bare, leave_out=step)
    assert [outcome for _, _, outcome in bare.trainings()] == outcomes
    assert (mail(bare), dram_works(bare)) == (answer, False)


@pytest.mark.parametrize("millivolts", [1000, 1200])
def test_training_needs_the_drams_voltage(bare, millivolts):
    start_dram(bare, millivolts=millivolts)
    assert (mail(bare), bare.trainings()[0][2]) == (FAILED, "wrong voltage")


def test_training_can_use_the_clock_that_bypasses_the_pll(bare):
    # The other root, from PLL 1 at 800 MHz and halved.
    bare.write_all([(CCM + 0xA000, 0x1101_0000), (CCM + 0x9800, 0x1100_0000)])
    bare.writel(phy(0x54003), 400)
    start_dram(bare, leave_out="message")
    assert dram_works(bare)


def test_phy_takes_no_firmware_while_its_processor_has_the_bus(bare):
    bare.write_all(STEPS["hand over"])
    start_dram(bare)
    assert bare.trainings()[0][2] == "no firmware"


def test_each_regulator_answers_on_its_own_channel(bare):
    assert not send(bare, REGULATOR)
    for channel, millivolts in enumerate((700, 800, 1230)):
        assert send(bare, MUX, 1 << channel)
        assert send(bare, REGULATOR, 0, setting(millivolts))
    assert voltages(bare) == [700, 800, 1230]


def test_vsel_pin_picks_the_setting(bare):
    send(bare, MUX, 1 << 1)
    send(bare, REGULATOR, 0, setting(1100))
    send(bare, REGULATOR, 1, setting(1100) & 0x7F)
    assert voltages(bare)[1] == 1100
    bare.write_all([(GPIO2, 1 << 11), (GPIO2 + 4, 1 << 11)])
    assert voltages(bare)[1] == 0


def test_reset_pin_silences_the_multiplexer_and_closes_its_channels(bare):
    send(bare, MUX, 1)
    send(bare, REGULATOR, 0, setting(1000))
    bare.writel(GPIO1 + 4, 1 << 8)
    assert not send(bare, MUX, 1)
    bare.writel(GPIO1, 1 << 8)
    assert not send(bare, REGULATOR)
    assert send(bare, MUX, 1)
    assert voltages(bare)[0] == 1000


def test_quick_start_leaves_spls_voltages(soc):
    assert voltages(soc) == [1000, 1100, 900]


@pytest.mark.parametrize("keeps", [False, True])
def test_only_a_switch_lets_dram_outlast_a_reset_and_never_a_power_cut(bare, keeps):
    bare.set(MACHINE, "reset-keeps-dram", keeps)
    start_dram(bare)
    bare.write(DRAM, b"a secret")
    bare.qmp("system_reset")
    wait_until(lambda: bare.get(MACHINE, "last-reset"), lambda by: by == "external")
    start_dram(bare)
    assert (bare.read(DRAM, 8) == b"a secret") == keeps

    bare.write(DRAM, b"a secret")
    bare.reset()
    start_dram(bare)
    assert bare.read(DRAM, 8) != b"a secret"
    assert dram_works(bare)

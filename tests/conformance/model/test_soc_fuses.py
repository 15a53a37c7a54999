# SPDX-License-Identifier: BSD-3-Clause
"""What the SoC's model remembers: its fuses, and SNVS's registers."""

import subprocess

import pytest
from soc_machine import MARK, SocMachine
from soc_map import FUSE_SHADOWS, OCOTP, OCOTP_GATE, SNVS_GATE, SNVS_GPR
from test_soc_system import SCRATCH, was_reset, write_wdog

from build.qemu import qemu
from lab import lasting

CONTROL, DATA, READ_CONTROL, READ_DATA = (OCOTP + n for n in (0, 0x20, 0x30, 0x40))
UNLOCK = 0x3E77_0000
RELOAD_SHADOWS = 1 << 10
WORD = 200
SHADOW = FUSE_SHADOWS + 0x10 * WORD


def fuses_option(file):
    return "-machine", "fuses-file=" + str(file).replace(",", ",,")


def sense(soc):
    soc.write_all([(CONTROL, WORD), (READ_CONTROL, 1)])
    return soc.readl(READ_DATA)


def test_fuses_are_given_at_start_only_gain_bits_and_outlast_qemu(tmp_path):
    file = tmp_path / "fuses"
    lasting.write_fuses(file, {WORD: 0x1})
    with SocMachine(*fuses_option(file)) as soc:
        assert soc.readl(SHADOW) == 0x1
        soc.write_all([(CONTROL, UNLOCK | WORD), (DATA, 0x30)])
        assert (sense(soc), soc.readl(SHADOW)) == (0x31, 0x1)
        soc.writel(CONTROL, RELOAD_SHADOWS)
        assert soc.readl(SHADOW) == 0x31
    with SocMachine(*fuses_option(file)) as soc:
        assert soc.readl(SHADOW) == 0x31


def test_a_fuse_burns_only_after_the_unlock_code(soc):
    soc.write_all([(CONTROL, WORD), (DATA, MARK), (SHADOW, MARK)])
    assert (sense(soc), soc.readl(SHADOW)) == (0, MARK)
    soc.reset()
    assert soc.readl(SHADOW) == 0


@pytest.mark.parametrize("content", [b"", bytes(16 + 1024)], ids=["short", "nameless"])
def test_file_of_another_format_is_refused(tmp_path, content):
    file = tmp_path / "fuses"
    file.write_bytes(content)
    command = [qemu(), "-nodefaults", "-display", "none", "-S", "-M", "nitrogen8m"]
    result = subprocess.run(
        [*command, *fuses_option(file)], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    assert 'is not in the format "i.MX8MQ fuses v1"' in result.stderr


@pytest.mark.parametrize(
    ("gate", "address"),
    [(OCOTP_GATE, SHADOW), (SNVS_GATE, SNVS_GPR)],
    ids=["ocotp", "snvs"],
)
def test_without_its_clock_it_reads_zero_and_takes_no_write(soc, gate, address):
    soc.write_all([(address, MARK), (gate, 0), (address, MARK + 1)])
    assert soc.readl(address) == 0
    soc.writel(gate, 3)
    assert soc.readl(address) == MARK


@pytest.mark.parametrize("control", [0x10, 0x20], ids=["WDOG_B", "internal"])
def test_snvs_registers_outlast_a_watchdog_reset_but_not_a_power_cut(soc, control):
    registers = {SNVS_GPR + 4 * n: MARK + n for n in range(4)}
    soc.write_all([*registers.items(), (SCRATCH, 1)])
    write_wdog(soc, 0, control)
    assert was_reset(soc)
    assert {address: soc.readl(address) for address in registers} == registers
    soc.reset()
    assert [soc.readl(address) for address in registers] == [0] * 4

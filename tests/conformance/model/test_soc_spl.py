# SPDX-License-Identifier: BSD-3-Clause
"""The real SPL on the model, up to BL31's entry."""

import hashlib

import pytest
from rogue_driver import wait_until
from rom_machine import (
    FIT_OFFSET,
    IVT_OFFSET,
    RAILS,
    RomMachine,
    flipped,
    patched,
    real_flash,
    signed_flash,
)
from soc_machine import MACHINE

from build.image import hab
from build.lab_vendor import placeholder

CODE = [placeholder(f"lpddr4_pmu_train_{kind}_imem.bin") for kind in ("1d", "2d")]
STARTED = "BL31 1"


def running(folder, flash, *arguments, closed=False):
    """It pauses where it would reset."""
    arguments = ("-smp", "1", "-action", "watchdog=pause", *arguments)
    return RomMachine(folder, flash, *arguments, closed=closed, accel="tcg")


def last_words(soc):
    """All that is printed before the board asks for a reset."""
    wait_until(lambda: soc.qmp("query-status")["status"], lambda s: s == "watchdog")
    return soc.console()


def test_spl_sets_the_rails_and_trains_with_the_firmware_behind_it(tmp_path):
    with running(tmp_path, real_flash()) as soc:
        soc.expect(STARTED)
        first, second = (
            hashlib.sha256(code.ljust(32 << 10, b"\0")).hexdigest() for code in CODE
        )
        assert soc.trainings() == [
            ["3200", first, "passed"],
            ["400", first, "passed"],
            ["3200", second, "passed"],
        ]
        for path, millivolts in zip(RAILS.values(), (1000, 1100, 900), strict=True):
            assert soc.get(path, "millivolts") == millivolts
            assert soc.get(path, "vsel1") == soc.get(path, "vsel0")


def test_wdog1_resets_a_sleeping_core_and_snvs_remembers(tmp_path):
    with running(tmp_path, real_flash(), "-action", "watchdog=reset") as soc:
        assert soc.expect("BL31 2").count("U-Boot SPL") == 2
        assert soc.get(MACHINE, "last-reset") == "timeout-pad"


@pytest.mark.parametrize(
    ("switch", "complaint"),
    [
        (("-global", "imx8mq-ddrphy.training-fails=on"), "DRAM training failed"),
        (("-machine", "dram-ignored-bit=30"), "DRAM mirrors itself"),
    ],
)
def test_spl_gives_up_on_bad_dram(tmp_path, switch, complaint):
    with running(tmp_path, real_flash(), *switch) as soc:
        printed = last_words(soc)
        assert (complaint in printed, STARTED in printed) == (True, False)


def test_spl_names_an_absent_regulator(tmp_path):
    with running(tmp_path, real_flash(), "-S") as soc:
        soc.set(RAILS["dram"], "absent", True)
        soc.qmp("cont")
        assert "The DRAM rail does not answer" in last_words(soc)
        assert soc.trainings() == []


def test_spl_waits_for_a_phy_without_firmware(tmp_path):
    flash = real_flash().replace(CODE[0], bytes(len(CODE[0])))
    with running(tmp_path, flash) as soc:
        assert wait_until(soc.trainings, bool)[0][2] == "no firmware"
        assert STARTED not in soc.console()


def test_closed_part_boots_what_is_signed(tmp_path):
    with running(tmp_path, signed_flash(), closed=True) as soc:
        soc.expect(STARTED)
        assert soc.verdicts() == ["passed", "passed"]


def altered_fit():
    return flipped(signed_flash(), signed_flash().index(b"U-Boot 20", FIT_OFFSET))


def fit_without_csf():
    return patched(signed_flash(), hab.parts(signed_flash())[1].csf_offset, bytes(4))


@pytest.mark.parametrize(
    ("flash", "switch", "verdicts"),
    [
        (altered_fit, "off", ["altered image"]),
        (signed_flash, "on", ["refused by a switch"]),
        # SPL sees that by itself.
        (fit_without_csf, "off", []),
    ],
)
def test_closed_part_enters_no_flawed_fit(tmp_path, flash, switch, verdicts):
    option = ("-global", f"imx8mq-rom.hab-refuses-calls={switch}")
    with running(tmp_path, flash(), *option, closed=True) as soc:
        printed = last_words(soc)
        assert "authentication unsuccessful" in printed
        assert STARTED not in printed
        assert soc.verdicts() == ["passed", *verdicts]


def test_open_part_boots_whatever_the_verdicts(tmp_path):
    with running(tmp_path, altered_fit()) as soc:
        soc.expect(STARTED)
        assert soc.verdicts() == ["SRK table is not the fuses'"] * 2


def test_refused_spl_stays_dark_until_the_part_is_open(tmp_path):
    reserved = IVT_OFFSET + 8
    with running(tmp_path, flipped(signed_flash(), reserved), closed=True) as soc:
        assert (soc.verdicts(), soc.program_counter()) == (["altered image"], 0)
        soc.set(MACHINE, "closed", False)
        soc.reset()
        assert soc.expect(STARTED).count("U-Boot SPL") == 1

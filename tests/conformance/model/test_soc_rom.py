# SPDX-License-Identifier: BSD-3-Clause
"""What the boot ROM loads, what it refuses, and HAB's verdict on SPL."""

import random
import re
import struct

import pytest
from rom_machine import (
    FIT_OFFSET,
    FLASH_OFFSET,
    IVT_OFFSET,
    ROM,
    RomMachine,
    flipped,
    patched,
    real_flash,
    signed_flash,
    write_emmc,
)
from soc_machine import MACHINE, SocMachine
from soc_map import CAAM, COUNTER_CONTROL, DRAM, GPR10, IOMUXC, OCRAM
from test_soc_emmc import drive

from build import lab_hab
from build.image import hab, hab_signing
from lab import lasting
from lab.errors import LabError

SELF, ENTRY = 0x7E_0FC0, 0x7E_1000
PROGRAM = random.Random(1).randbytes(0x2000)
RING_OWNERS, RING_LOCK = (CAAM + 0x10, CAAM + 0x18, CAAM + 0x20), 1 << 31
WDOG_PAD = IOMUXC + 0x30


def loader(header=b"\xd1\x00\x20\x41", **changes):
    """PROGRAM behind an IVT and its boot data, as mkimage lays them out."""
    fields = {
        **{"entry": ENTRY, "dcd": 0, "boot_data": SELF + 32, "self": SELF},
        **{"start": SELF - 0x400, "size": 0x440 + len(PROGRAM), "plugin": 0},
        **changes,
    }
    tables = struct.pack("<4sI4x3I8x3I20x", header, *fields.values())
    return bytes(IVT_OFFSET) + tables + PROGRAM


def test_rom_loads_what_the_boot_data_names_and_enters_it(tmp_path):
    with RomMachine(tmp_path, loader(size=0x440 + 0x1000)) as soc:
        assert soc.get(ROM, "refusal") == ""
        assert soc.read(ENTRY, 0x1000) == PROGRAM[:0x1000]
        assert soc.read(ENTRY + 0x1000, 16) != PROGRAM[0x1000:0x1010]
        assert soc.program_counter() == ENTRY
        # U-Boot's bootrom_sw_info: instance 0 of type MMC.
        assert (soc.readl(0x968), soc.read(OCRAM + 1, 2)) == (OCRAM, b"\0\2")


def test_rom_leaves_nothing_that_spl_must_set(soc, tmp_path):
    registers = (GPR10, COUNTER_CONTROL, WDOG_PAD)
    assert all(map(soc.readl, registers))
    with RomMachine(tmp_path, loader()) as bare:
        assert not any(map(bare.readl, registers))
        with pytest.raises(LabError, match="only with -machine"):
            bare.set(MACHINE, "boot-rom", False)


@pytest.mark.parametrize(
    ("changes", "refusal"),
    [
        ({"header": bytes(4)}, "no usable IVT"),
        ({"header": b"\xd1\x00\x21\x41"}, "no usable IVT"),
        ({"header": b"\xd1\x00\x20\x51"}, "no usable IVT"),
        ({"dcd": ENTRY}, "no usable IVT"),
        ({"boot_data": SELF - 4}, "no boot data"),
        ({"plugin": 1}, "a plugin, which is not modelled"),
        ({"size": 256 << 10}, "the image does not fit in on-chip RAM"),
        ({"size": 0xFFFF_FFFF}, "the image does not fit in on-chip RAM"),
        ({"start": DRAM}, "the image does not fit in on-chip RAM"),
        ({"start": ENTRY}, "the IVT or the entry lies outside the image"),
        ({"entry": OCRAM}, "the IVT or the entry lies outside the image"),
    ],
)
def test_rom_says_why_it_starts_nothing(tmp_path, changes, refusal):
    with RomMachine(tmp_path, loader(**changes)) as soc:
        assert soc.get(ROM, "refusal") == refusal
        assert refusal in soc.process.stderr()
        assert soc.program_counter() == 0


@pytest.mark.parametrize(("config", "offset"), [(0x50, 4 << 20), (0x78, 8 << 20)])
def test_rom_reads_only_the_partition_that_the_card_names(tmp_path, config, offset):
    image = write_emmc(tmp_path, loader(), offset)
    with SocMachine(*drive(image), "-machine", "boot-rom=on") as soc:
        assert soc.get(ROM, "refusal") == "no usable IVT"

    lasting.provision_for_updates(image)
    settings = lasting.ext_csd_file(image)
    settings.write_bytes(patched(settings.read_bytes(), 16, bytes([config])))
    options = f"boot-rom=on,ext-csd-file={str(settings).replace(',', ',,')}"
    with SocMachine(*drive(image), "-machine", options) as soc:
        assert soc.read(ENTRY, len(PROGRAM)) == PROGRAM


def test_rom_reads_the_card_again_at_each_reset(tmp_path):
    with RomMachine(tmp_path, b"") as soc:
        assert soc.get(ROM, "refusal")
        with (tmp_path / "emmc.img").open("r+b") as image:
            image.seek(FLASH_OFFSET)
            image.write(loader())
        soc.reset()
        assert (soc.get(ROM, "refusal"), soc.program_counter()) == ("", ENTRY)


def csf_offset():
    return hab.parts(signed_flash())[0].csf_offset


def signed_with(monkeypatch, change):
    """By cst, after a change to the commands that it is given."""
    commands = hab_signing.commands
    monkeypatch.setattr(hab_signing, "commands", lambda *a: change(commands(*a)))
    return hab_signing.signed(real_flash(hab=True), lab_hab.keys())


def in_csf(old, new):
    at = signed_flash().index(bytes.fromhex(old), csf_offset(), FIT_OFFSET)
    return patched(signed_flash(), at, bytes.fromhex(new))


FLAWED = {
    "no CSF": lambda: real_flash(hab=True),
    "altered image": lambda: flipped(signed_flash(), csf_offset() - 1),
    "altered CSF": lambda: in_csf("b200081d00000001", "b200081d00000003"),
    "malformed CSF": lambda: patched(signed_flash(), csf_offset() + 5, b"\xff\xff"),
    "SRK table is not the fuses'": lambda: real_flash(hab=True, keys=lab_hab.OTHER),
}


@pytest.mark.parametrize("flaw", FLAWED)
def test_closed_part_refuses_a_flawed_spl(tmp_path, flaw):
    with RomMachine(tmp_path, FLAWED[flaw](), closed=True) as soc:
        assert (soc.verdicts(), soc.get(ROM, "refusal")) == ([flaw], flaw)
        assert soc.program_counter() == 0


def test_closed_part_refuses_a_signature_that_leaves_out_the_ivt(tmp_path, monkeypatch):
    whole = f"{SELF:#x} {IVT_OFFSET:#x} "
    later = f"{ENTRY:#x} {IVT_OFFSET + 0x40:#x} 0x100 "
    flash = signed_with(monkeypatch, lambda text: re.sub(whole + r"\w+ ", later, text))
    with RomMachine(tmp_path, flash, closed=True) as soc:
        assert soc.get(ROM, "refusal") == "unsigned IVT, entry or boot data"


def test_only_a_closed_part_obeys_the_verdict(tmp_path):
    with RomMachine(tmp_path, signed_flash(), closed=True) as soc:
        assert (soc.verdicts(), soc.program_counter()) == (["passed"], ENTRY)
        soc.set(ROM, "hab-refuses-spl", True)
        soc.reset()
        assert soc.get(ROM, "refusal") == "refused by a switch"
        soc.set(MACHINE, "closed", False)
        soc.reset()
        assert soc.verdicts() == ["refused by a switch"]
        assert soc.program_counter() == ENTRY


def test_closed_part_locks_the_job_rings_unless_the_csf_unlocks_them(
    tmp_path, monkeypatch
):
    def locks(flash, closed):
        with RomMachine(tmp_path, flash, closed=closed) as soc:
            assert soc.program_counter() == ENTRY
            return {soc.readl(owner) & RING_LOCK for owner in RING_OWNERS}

    assert locks(signed_flash(), closed=True) == {0}
    flash = signed_with(monkeypatch, lambda text: re.sub(r"\[Unlock\][^[]*", "", text))
    assert locks(flash, closed=True) == {RING_LOCK}
    assert locks(flash, closed=False) == {0}

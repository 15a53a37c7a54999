# SPDX-License-Identifier: BSD-3-Clause
"""The model's eMMC, its power switch, and the stand-in for boot ROM and SPL."""

import random
import subprocess

import pytest
import raw_emmc
from raw_emmc import SECTOR
from soc_machine import SECURE_ONLY, SocMachine
from soc_map import CSU_SA, DRAM, TZASC

from build.qemu import qemu

FIT_OFFSET = 33 * 1024 + 0x57C00
LOAD = DRAM + 0x1000
EMBEDDED = f'load = <{LOAD}>; data = "BL31";'
DATA = random.Random(1).randbytes(4 * SECTOR)


def make_emmc(folder, atf=EMBEDDED, loadables="atf", size=4 << 30):
    """An image whose FIT is padded to 1 KiB, with "external" after it."""
    source = f"""/dts-v1/; / {{
        images {{ atf {{ {atf} }}; other {{ {EMBEDDED} }}; }};
        configurations {{ default = "c"; c {{ loadables = "{loadables}"; }}; }};
    }};"""
    dtc = ["dtc", "--quiet", "--space=1024", "--out-format=dtb"]
    fit = subprocess.run(dtc, input=source.encode(), capture_output=True, check=True)
    image = folder / "emmc.img"
    with image.open("wb") as file:
        file.seek(FIT_OFFSET)
        file.write(fit.stdout + b"external")
        file.truncate(size)
    return image


def drive(image):
    return "-drive", "if=sd,format=raw,file=" + str(image).replace(",", ",,")


def refusal(image):
    command = [qemu(), "-nodefaults", "-display", "none", "-S", "-M", "nitrogen8m"]
    result = subprocess.run(
        [*command, *drive(image)], capture_output=True, text=True, timeout=60
    )
    assert result.returncode == 1
    return result.stderr


@pytest.fixture
def image(tmp_path):
    return make_emmc(tmp_path)


@pytest.fixture
def card(image):
    with SocMachine(*drive(image)) as machine:
        machine.write_all(raw_emmc.select_card())
        machine.write(DRAM, DATA)
        yield machine


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('data = "BL31"', b"BL31"),
        ("data-offset = <0>; data-size = <8>", b"external"),
        ("data-position = <1026>; data-size = <6>", b"ternal"),
    ],
)
def test_fit_is_loaded_at_every_reset(tmp_path, data, expected):
    image = make_emmc(tmp_path, f"load = <{LOAD}>; {data};")
    with SocMachine(*drive(image)) as machine:
        assert machine.read(LOAD, len(expected)) == expected
        machine.writel(LOAD, 0)
        machine.reset()
        assert machine.read(LOAD, len(expected)) == expected


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"loadables": "other"}, "has no image 'atf'"),
        ({"loadables": "absent"}, "'absent' has no data"),
        ({"atf": 'data = "BL31";'}, "no load address"),
        ({"atf": f'load = <{TZASC}>; data = "BL31";'}, "does not fit in RAM"),
        ({"atf": "data-offset = <0>; data-size = <0x400000>;"}, "has no data"),
        ({"atf": f'{EMBEDDED} compression = "gzip";'}, "is compressed"),
        ({"size": 8 << 20}, "larger than its two boot partitions"),
    ],
)
def test_bad_image_is_refused_with_its_reason(tmp_path, fault, message):
    assert message in refusal(make_emmc(tmp_path, **fault))


def test_blank_boot_partition_is_refused(tmp_path):
    image = tmp_path / "blank.img"
    image.write_bytes(bytes(10 << 20))
    assert "no valid FIT" in refusal(image)


def test_dma_runs_across_any_boundary(card):
    size = 1 << 20
    card.write(DRAM + size - len(DATA), DATA)
    card.write_all(raw_emmc.memory_to_card(DRAM, 0, size // SECTOR))
    card.write_all(raw_emmc.card_to_memory(DRAM + size, 0, size // SECTOR))
    assert card.read(DRAM + 2 * size - len(DATA), len(DATA)) == DATA


@pytest.mark.parametrize(("action", "error"), [(1, raw_emmc.DMA_ERROR), (0, 0)])
def test_denied_dma_reads_zeros_and_fails_as_tzasc_says(card, image, action, error):
    card.write_all(raw_emmc.memory_to_card(DRAM, 0))
    assert raw_emmc.read_sector(image, 0) == DATA[:SECTOR]
    card.set_region(1, 0, 1 << 20, SECURE_ONLY)
    card.write_all([(CSU_SA, 0x5555_5555), (TZASC + 4, action)])
    card.write_all(raw_emmc.memory_to_card(DRAM, 0))
    assert card.readl(raw_emmc.STATUS) & raw_emmc.DMA_ERROR == error
    assert raw_emmc.read_sector(image, 0) == bytes(SECTOR)

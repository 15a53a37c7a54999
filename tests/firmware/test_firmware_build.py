# SPDX-License-Identifier: BSD-3-Clause
"""`make firmware`, with the real compiler and TF-A."""

import shutil

import pytest
from elftools.elf.elffile import ELFFile

from build import __main__ as command
from build.firmware import firmware
from build.paths import CHECKOUT
from build.step import BuildError
from cna import config


@pytest.fixture
def source_root(tmp_path):
    for folder in ("apps", "services", "tf-a-plat"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    return tmp_path


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"trusted.addressing": "shared", "memory.queue_kib": 64, "timer.min_hz": 10},
        {"memory.secure_mib": 8, "memory.queue_kib": 4096, "echo.benchmark": True},
        {"memory.secure_mib": 256, "memory.queue_kib": 131072, "timer.max_hz": 20000},
    ],
    ids=["default", "smallest", "benchmark", "largest"],
)
def test_a_valid_configuration_links_inside_its_carve_out(settings):
    chosen = config.load().derive(settings)
    built = firmware(chosen)
    with built.elf.open("rb") as file:
        elf = ELFFile(file)
        assert elf["e_entry"] == chosen.secure_base
        end = max(s["p_vaddr"] + s["p_memsz"] for s in elf.iter_segments("PT_LOAD"))
    assert chosen.memory.queue_kib * 1024 < end - chosen.secure_base
    assert end <= chosen.secure_base + chosen.secure_size


def test_a_build_in_another_tree_gives_the_same_image(source_root):
    # One more file name makes the recipe start afresh, in another workspace.
    (source_root / "services/unused.txt").touch()
    first, second = firmware(config.load()), firmware(config.load(), source_root)
    assert first.bin != second.bin
    assert first.bin.read_bytes() == second.bin.read_bytes()


def test_a_compiler_error_names_its_file(source_root):
    broken = min((source_root / "apps/echo").glob("*.c"))
    broken.write_text("#error on purpose\n")
    with pytest.raises(BuildError, match=f"apps/echo/{broken.name}.*on purpose"):
        firmware(config.load(), source_root)


def test_a_failed_build_leaves_no_older_image(tmp_path, monkeypatch, capsys):
    def make_firmware(file, service="echo"):
        return command.main(["firmware", f"--config={file}", f"--service={service}"])

    monkeypatch.setattr(command, "BUILD", tmp_path)
    image = tmp_path / "nitrogen8m/bl31.bin"
    good, bad = CHECKOUT / "cna.toml", tmp_path / "bad.toml"
    bad.write_text(good.read_text().replace("max_hz", "maxhz"))

    assert make_firmware(good) == 0
    assert image.read_bytes() == firmware(config.load()).bin.read_bytes()
    assert make_firmware(bad) == 1
    assert make_firmware(good, service="../services") == 1
    assert not image.exists()
    errors = capsys.readouterr().err
    assert "timer.maxhz: unknown key" in errors
    assert "there is no service" in errors

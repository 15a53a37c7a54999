# SPDX-License-Identifier: BSD-3-Clause
"""`make firmware`, with the real compiler and TF-A."""

import os
import shutil

import pytest
from elftools.elf.elffile import ELFFile

from build import __main__ as command
from build.firmware import firmware
from build.paths import CHECKOUT
from build.step import CROSS_COMPILE, BuildError
from cna import config
from cna.config import slot


@pytest.fixture
def source_root(tmp_path):
    for folder in ("apps", "services", "tf-a-plat"):
        shutil.copytree(CHECKOUT / folder, tmp_path / folder)
    return tmp_path


@pytest.mark.parametrize(
    "settings",
    [
        {},
        pytest.param({"memory.queue_kib": 64}, marks=pytest.mark.long),
        pytest.param(
            {"memory.secure_mib": 8, "memory.queue_kib": 4096}, marks=pytest.mark.long
        ),
        {"memory.secure_mib": 256, "memory.queue_kib": 131072},
    ],
    ids=["default", "smallest", "middle", "largest"],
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


def test_a_change_of_address_compiles_nothing(tmp_path, monkeypatch):
    firmware(config.load())
    for program in ("make", f"{CROSS_COMPILE}gcc"):
        (tmp_path / program).symlink_to(shutil.which("false"))
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr(command, "BUILD", tmp_path)
    # One that the cache has not seen.
    mac = b"\x02" + os.urandom(5)
    text = (CHECKOUT / "cna.toml").read_text()
    file = tmp_path / "moved.toml"
    file.write_text(text.replace(config.load().trusted.mac, mac.hex(":")))

    assert command.main(["firmware", f"--config={file}", "--service=echo"]) == 0
    assert mac in slot.contents((tmp_path / "nitrogen8m/bl31.bin").read_bytes())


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

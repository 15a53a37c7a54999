# SPDX-License-Identifier: BSD-3-Clause
"""TFA_SRC, with Debian's TF-A 2.8 as the user's tree."""

import shutil
import subprocess
import sys

import pytest
from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile

from build import firmware, pins
from build.paths import BUILD, CHECKOUT
from build.sources import source_tree
from build.step import BuildError
from cna import config

# Whatever leans on TF-A: SMCs, interrupts, aborts, PSCI and the world switch.
ECHO_CASES = [
    "tests/conformance/test_basics.py::test_ping_is_answered_with_valid_checksums",
    "tests/conformance/test_g1_transmit.py",
    "tests/conformance/test_g3_cpu.py",
    "tests/conformance/test_g5_memory.py"
    "::test_copy_that_the_bus_refuses_is_refused_and_the_monitor_goes_on",
    "tests/conformance/test_late_aborts.py",
    "tests/conformance/test_lockdown.py",
    "tests/conformance/test_lockdown_calls.py",
    "tests/conformance/test_lockdown_boot.py"
    "::test_self_check_reports_each_protection_before_u_boot_starts",
    "tests/conformance/test_life_kernel.py::test_timer_serves_from_each_core_alone",
    "tests/conformance/test_g6_survival.py::test_linux_has_panicked",
]
SANDBOX_CASES = [
    "tests/agent/test_sandbox_isolation.py",
    "tests/agent/test_operator.py::test_curl_reads_the_status_while_linux_floods",
]


def state_of(tree):
    """Any write changes a ctime: the file's, or its folder's."""
    return {path: path.lstat().st_ctime_ns for path in [tree, *tree.rglob("*")]}


@pytest.fixture(scope="module")
def users_tree(tmp_path_factory):
    """It has an awkward name, has been built in, and has folders named like ours."""
    tree = tmp_path_factory.mktemp("user") / "our tf-a $(x) 'é' #1"
    shutil.copytree(source_tree(pins.TF_A_2_8), tree, symlinks=True)
    for name in (
        "build/nitrogen8m/release/bl31.bin",
        "plat/cna/nitrogen8m/platform.mk",
        "cna/services/services.mk",
    ):
        (tree / name).parent.mkdir(parents=True)
        (tree / name).write_text("stale")
    before = state_of(tree)
    yield tree
    assert state_of(tree) == before


def make(*words):
    return subprocess.run(
        ["make", *words], cwd=CHECKOUT, capture_output=True, text=True
    )


def test_make_firmware_builds_on_the_tree(users_tree):
    done = make("firmware", f"TFA_SRC={users_tree}", "PLAT=imx8mp_evk")
    assert done.returncode == 0, done.stderr
    assert b"v2.8(release)" in (BUILD / "imx8mp_evk/bl31.bin").read_bytes()


@pytest.mark.parametrize("cases", [ECHO_CASES, SANDBOX_CASES], ids=["echo", "sandbox"])
def test_the_lab_passes_on_the_tree(users_tree, firmware_root, monkeypatch, cases):
    monkeypatch.setenv("CNA_TFA_SRC", str(users_tree))
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-qs",
        f"--firmware-root={firmware_root}",
        *cases,
    ]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert f"Using TF-A 2.8 from {users_tree}" in done.stderr


def test_another_version_is_told_the_supported_ones(tmp_path):
    (tmp_path / "bl31").mkdir()
    (tmp_path / "bl31/bl31.mk").touch()
    (tmp_path / "Makefile").write_text("VERSION_MAJOR := 2\nVERSION_MINOR := 6\n")
    done = make("firmware", f"TFA_SRC={tmp_path}", "PLAT=imx8mp_evk")
    assert done.returncode != 0
    assert "holds TF-A 2.6. Supported: TF-A 2.8, 2.12." in done.stderr
    assert not (BUILD / "imx8mp_evk/bl31.bin").exists()


@pytest.mark.parametrize("plat", ["imx8mq", "common", "../tools"])
def test_another_platform_is_told_the_known_ones(plat):
    with pytest.raises(BuildError, match="Choose from imx8mp_evk, nitrogen8m"):
        firmware.firmware(config.load(), plat=plat)


def test_no_image_is_made_for_another_platform_than_was_asked():
    done = make("image", "PLAT=imx8mp_evk")
    assert done.returncode != 0
    assert "Only `make firmware` takes PLAT" in done.stderr


def test_no_section_strays_from_the_linker_script(firmware_root, tf_a):
    """A ring under the other tree's section name would be cached, unseen by QEMU."""
    built = firmware.firmware(config.load(), firmware_root, plat="imx8mp_evk")
    with built.elf.open("rb") as file:
        loaded = [
            section.name.lstrip(".")
            for section in ELFFile(file).iter_sections()
            if section["sh_flags"] & SH_FLAGS.SHF_ALLOC
        ]
    expected = ["text", "rodata", "data", "stacks", "bss", "xlat_table", "coherent_ram"]
    assert loaded == expected


def test_the_link_works_around_the_cortex_a53s_errata(firmware_root, tf_a):
    recipe = firmware.recipe_for(config.load(), firmware_root, "echo", "imx8mp_evk")
    with firmware.laid_out(recipe) as build:
        dry_run = [*build.make, "--dry-run", "--always-make", "-j1", "V=1", "bl31"]
        commands = subprocess.check_output(dry_run, text=True).splitlines()
    link = next(line for line in commands if "-Map=" in line)
    assert "--fix-cortex-a53-835769" in link
    assert "--fix-cortex-a53-843419" in link
    assert any("-DERRATA_A53_855873=1" in line for line in commands)

# SPDX-License-Identifier: BSD-3-Clause
"""Each recipe's own commands, on only the files that it fetches."""

import hashlib
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile
from recipes import LAYER, TARGET_PREFIX, Recipe, SkipRecipe

from build import firmware_sources, linux, uboot
from build.paths import CHECKOUT
from build.sources import source_tree
from cna import fdt

TIMINGS = """#include <config.h>
#include <asm/arch/ddr.h>
static struct dram_cfg_param settings[64] = {{ 1, 0xC0DE0000 + CONFIG_DDR_RANK_BITS }};
struct dram_timing_info dram_timing_ch2 = { .ddrc_cfg = settings, .ddrc_cfg_num = 64 };
"""


@pytest.fixture
def work(tmp_path):
    yield tmp_path
    shutil.rmtree(tmp_path)


def unpacked(name, work, trees=(), **local_conf):
    (work / "sources").mkdir()
    for tree in trees:
        (work / "sources" / tree.folder).symlink_to(source_tree(tree.pin))
    recipe = Recipe(name, work, CNA_SOURCES=work / "sources", **local_conf)
    recipe.finish_parsing()
    recipe.unpack()
    file, md5 = re.fullmatch(
        "file://(.+);md5=(.+)", recipe["LIC_FILES_CHKSUM"]
    ).groups()
    assert hashlib.md5(Path(recipe["S"], file).read_bytes()).hexdigest() == md5
    return recipe


def deployed(recipe):
    recipe.run("configure", "compile", "deploy")
    return {
        file.name: file.read_bytes() for file in Path(recipe["DEPLOYDIR"]).iterdir()
    }


def test_the_firmware_has_the_examples_manifest(work):
    files = deployed(unpacked("cna-firmware", work, firmware_sources.TREES))
    manifest = subprocess.check_output(["dtc", CHECKOUT / "tf-a-plat/example.dts"])
    assert manifest in files["bl31.bin"]
    assert files["bl31.elf"].startswith(b"\x7fELF")


@pytest.mark.long
def test_the_firmware_takes_the_agent_and_a_layers_manifest(work):
    source = (CHECKOUT / "tf-a-plat/example.dts").read_text()
    source = source.replace("secure_mib = <4>", "secure_mib = <8>")
    source += '/ { agent.operator_ca = "their CA"; agent.certificate = "theirs"; };'
    (work / "files").mkdir()
    (work / "files/gw.dts").write_text(source)
    settings = {"CNA_SERVICE": "agent", "CNA_MANIFEST": "gw.dts"}
    files = deployed(unpacked("cna-firmware", work, firmware_sources.TREES, **settings))
    assert b"their CA" in files["bl31.bin"]
    assert b"/v1/status" in files["bl31.bin"]


@pytest.mark.long
def test_u_boot_is_the_one_that_the_lab_runs(work):
    the_labs = uboot.build().bin.read_bytes()
    (work / "files/vendor").mkdir(parents=True)
    (work / "files/vendor/lpddr4_timing_8mq.c").write_text(TIMINGS)
    (work / "files/vendor/lpddr4_timing_ch2.h").write_text("")
    files = deployed(
        unpacked("u-boot-cna", work, [firmware_sources.U_BOOT], CNA_RANKS=1)
    )
    assert files["u-boot.bin"] == files["u-boot-nodtb.bin"] + files["u-boot.dtb"]
    assert b"fsl,imx8mq" in fdt.properties(files["u-boot.dtb"])["/"]["compatible"]
    assert struct.pack("<I", 0xC0DE0000) in files["u-boot-spl.bin"]
    assert files["u-boot.bin"] == the_labs


def test_the_module_is_built_and_installed(work):
    recipe = unpacked(
        "cna-module",
        work,
        STAGING_KERNEL_DIR=linux.source(),
        STAGING_KERNEL_BUILDDIR=linux.kernel_build(),
    )
    recipe.run("compile", "install", ARCH="arm64", CROSS_COMPILE=TARGET_PREFIX)
    (module,) = Path(recipe["D"]).rglob("cna.ko")
    assert b"fsl,imx8mq-fec-smc" in module.read_bytes()


def test_the_stores_helper_is_built_and_installed_with_its_unit(work):
    recipe = unpacked("cna-store", work)
    compiler = f"{TARGET_PREFIX}gcc --sysroot=/"
    recipe.run("compile", "install", CC=compiler, CFLAGS="-O2", CPPFLAGS="", LDFLAGS="")
    root = Path(recipe["D"])
    with (root / "usr/sbin/cna-store").open("rb") as program:
        assert ELFFile(program).get_machine_arch() == "AArch64"
    unit = root / "usr/lib/systemd/system" / recipe["SYSTEMD_SERVICE:${PN}"]
    assert "ExecStart=cna-store" in unit.read_text()


@pytest.mark.parametrize("name", ["cna-firmware", "u-boot-cna"])
def test_without_its_sources_a_recipe_is_skipped(name, work):
    with pytest.raises(SkipRecipe, match=r"there is no (lwip|u-boot): see"):
        Recipe(name, work, CNA_SOURCES=work).finish_parsing()


def test_u_boots_version_is_the_supported_one():
    (recipe,) = LAYER.glob("recipes-*/*/u-boot-cna_*.bb")
    assert recipe.stem.partition("_")[2] in uboot.SUPPORTED

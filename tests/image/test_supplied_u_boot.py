# SPDX-License-Identifier: BSD-3-Clause
"""UBOOT_SRC: a user's U-Boot tree, here a few files of the pinned one."""

import os
import re
import shutil
import subprocess

import pytest

from build import pins, uboot
from build.cache import digest, scratch_step
from build.paths import CHECKOUT
from build.sources import apply_patch, source_tree
from build.step import BuildError
from build.supplied import U_BOOT, open_tree


@pytest.fixture
def step():
    with scratch_step("u-boot-test") as step:
        yield step


@pytest.fixture
def tree(tmp_path):
    """All that the patches touch, as Debian has it."""
    debian = source_tree(pins.U_BOOT)
    names = {"Makefile", U_BOOT.landmark}
    for patch in (uboot.PATCH, *(debian / n for n in uboot.SIGNATURE_FIX_PATCHES)):
        names.update(re.findall(r"^\+\+\+ b/(\S+)", patch.read_text(), re.MULTILINE))
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(debian / name, tmp_path / name)
    return tmp_path


def patched(tree, step):
    before = digest([tree])
    try:
        opened = open_tree(U_BOOT, tree, uboot.SUPPORTED)
        uboot.copy_and_patch(opened, step, step.out / "src")
    finally:
        assert digest([tree]) == before
    return step.out / "src"


def remove_signature_fix(tree, step):
    debian = source_tree(pins.U_BOOT)
    third = debian / f"debian/patches/{uboot.SIGNATURE_FIX}-3.patch"
    (tree / "test/py/tests/vboot_evil.py").write_bytes(
        (debian / "test/py/tests/vboot_evil.py").read_bytes()
    )
    for patch in (third, *(debian / n for n in uboot.SIGNATURE_FIX_PATCHES[::-1])):
        apply_patch(step, patch, tree, reverse=True)
    assert (
        uboot.SIGNATURE_FIX_MARK not in (tree / uboot.SIGNATURE_FIX_FILE).read_bytes()
    )


@pytest.mark.parametrize("has_fix", [True, False])
def test_a_copy_gets_the_board_and_the_signature_fix(tree, step, has_fix):
    fixed = (tree / uboot.SIGNATURE_FIX_FILE).read_bytes()
    if not has_fix:
        remove_signature_fix(tree, step)
    copy = patched(tree, step)
    assert "NITROGEN8M" in (copy / "arch/arm/mach-imx/imx8m/Kconfig").read_text()
    assert (copy / uboot.SIGNATURE_FIX_FILE).read_bytes() == fixed


def test_a_tree_that_cannot_take_the_signature_fix_is_refused(tree, step):
    (tree / uboot.SIGNATURE_FIX_FILE).write_text("/* A verifier of its own */\n")
    with pytest.raises(BuildError, match="fix for CVE-2026-46728 does not apply"):
        patched(tree, step)


def test_another_version_is_refused_by_name(tree):
    makefile = tree / "Makefile"
    makefile.write_text(makefile.read_text().replace("= 2025", "= 2022", 1))
    result = subprocess.run(
        ["make", "u-boot", f"UBOOT_SRC={tree}"],
        cwd=CHECKOUT,
        env={**os.environ, "MAKEFLAGS": ""},
        capture_output=True,
        text=True,
    )
    assert result.returncode != 0
    assert "holds U-Boot 2022.01. Supported: U-Boot 2025.01." in result.stderr
    assert "Traceback" not in result.stderr

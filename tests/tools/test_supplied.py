# SPDX-License-Identifier: BSD-3-Clause
"""The trees that users supply: which are accepted, and what a build sees of them."""

import os
import subprocess
from pathlib import Path

import pytest

from build import snapshot
from build.paths import CHECKOUT
from build.step import BuildError
from build.supplied import LINUX, TF_A, U_BOOT, open_tree, supplied
from build.trees import files_under

ODD_NAME = 'my "tree" $(HOME) `id` #1; 50% é\'s:*'
SOURCES = {
    "Makefile": "VERSION = 6\nPATCHLEVEL = 12\nSUBLEVEL = 7\n",
    "init/main.c": "int main;\n",
}

pytestmark = pytest.mark.usefixtures("empty_cache")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def tree(tmp_path):
    return write(tmp_path / ODD_NAME, SOURCES)


def source(folder):
    return open_tree(LINUX, folder, ["5.10", "6.12"]).source


def test_the_environment_names_the_tree(tree, monkeypatch):
    monkeypatch.setenv("CNA_LINUX_SRC", "")
    assert supplied(LINUX, ["6.12"]) is None
    monkeypatch.setenv("CNA_LINUX_SRC", str(tree))
    found = supplied(LINUX, ["6.12"])
    assert (found.series, found.version, found.origin) == ("6.12", "6.12.7", tree)
    assert (found.source / "init/main.c").read_text() == SOURCES["init/main.c"]


@pytest.mark.parametrize("variable", ["TFA_SRC", "LINUX_SRC", "UBOOT_SRC"])
def test_make_hands_on_any_name_unchanged(variable):
    rules = (
        f"TAKEN = {variable}\nouter:;@$(MAKE) inner\ninner:;@printenv CNA_{variable}\n"
    )
    command = ["make", f"--eval={rules}", "outer", f"{variable}={ODD_NAME}"]
    shown = subprocess.check_output(command, cwd=CHECKOUT, text=True)
    assert shown == ODD_NAME + "\n"


@pytest.mark.parametrize(
    ("project", "makefile", "version"),
    [
        (TF_A, "VERSION_MAJOR\t\t:= 2\nVERSION_MINOR\t\t:= 10\n", "2.10"),
        (U_BOOT, "VERSION = 2022\nPATCHLEVEL = 04\nSUBLEVEL =\nX = 1\n", "2022.04"),
        (LINUX, "VERSION = 6\nPATCHLEVEL = 1\nSUBLEVEL = 2\n", "6.1.2"),
    ],
)
def test_another_version_is_told_the_supported_ones(
    tmp_path, project, makefile, version
):
    folder = write(tmp_path / "other", {"Makefile": makefile, project.landmark: ""})
    with pytest.raises(BuildError) as refusal:
        open_tree(project, folder, ["2.1", "6.12"])
    assert str(refusal.value) == (
        f"{project.variable}: {folder} holds {project.name} {version}. "
        f"Supported: {project.name} 2.1, 6.12."
    )


def test_what_is_no_such_tree_is_refused(tree):
    with pytest.raises(BuildError, match=r"not the top of a U-Boot.*U-Boot 2025\.01"):
        open_tree(U_BOOT, tree, ["2025.01"])
    with pytest.raises(BuildError, match="not the top of a Linux"):
        source(tree / "init")
    for wrong in ("absent", "Makefile"):
        with pytest.raises(BuildError, match="is not a folder"):
            source(tree / wrong)


def test_the_key_is_the_contents(tree, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshot, "SETTLE_NS", 0)
    first = source(tree)
    assert source(write(tmp_path / "twin", SOURCES)) == first

    main = tree / "init/main.c"
    before = main.stat()
    main.write_text("int niam;\n")
    os.utime(main, ns=(before.st_atime_ns, before.st_mtime_ns))
    edited = source(tree)
    assert (edited / "init/main.c").read_text() == "int niam;\n"
    assert (first / "init/main.c").read_text() == SOURCES["init/main.c"]

    main.chmod(0o755)
    assert os.access(source(tree) / "init/main.c", os.X_OK)
    main.chmod(0o644)
    assert source(tree) == edited


def test_only_changed_or_very_new_files_are_read_again(tree, monkeypatch):
    read = []
    read_bytes = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda p: read.append(p) or read_bytes(p))
    for settle_ns, times in ((10**15, 2), (0, 1)):
        monkeypatch.setattr(snapshot, "SETTLE_NS", settle_ns)
        read.clear()
        assert source(tree) == source(tree)
        assert read.count(tree / "init/main.c") == times


def test_an_earlier_build_leaves_no_trace(tree):
    clean = source(tree)
    left = [
        *(".config", "vmlinux", "init/main.o", "init/.main.o.cmd", ".git/HEAD"),
        *("include/config/auto.conf", "arch/arm64/include/generated/asm/x.h"),
        *("scripts/basic/fixdep", "scripts/basic/.fixdep.cmd"),
        *("out/.config", "out/Makefile"),
    ]
    write(tree, dict.fromkeys(left, "stale"))
    (tree / "out/source").symlink_to(tree)
    assert source(tree) == clean
    assert all((tree / name).exists() for name in left)


def test_no_link_leads_from_the_snapshot_to_the_users_files(tree, tmp_path):
    outside = write(tmp_path / "vendor", {"driver.c": "one"})
    (tree / "absolute").symlink_to(tree / "init")
    (tree / "init/relative").symlink_to("../Makefile")
    (tree / "vendor").symlink_to(outside)
    (tree / "file.c").symlink_to(outside / "driver.c")
    (outside / "circle").symlink_to(outside)
    (tree / "parent").symlink_to("..")
    (tree / "dangling").symlink_to(tmp_path / "nothing")
    os.mkfifo(tree / "pipe")

    copy = source(tree)
    assert all(path.resolve().is_relative_to(copy) for path in copy.rglob("*"))
    assert (copy / "absolute/main.c").is_file()
    assert {str(name) for name in files_under(copy)} == {
        *SOURCES,
        *("init/relative", "vendor/driver.c", "file.c"),
    }
    assert not (copy / "Makefile").samefile(tree / "Makefile")
    (outside / "driver.c").write_text("two")
    assert (source(tree) / "vendor/driver.c").read_text() == "two"

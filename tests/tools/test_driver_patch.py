# SPDX-License-Identifier: BSD-3-Clause

import shutil

import pytest

from lab.upstream import driver_patch, linux
from lab.upstream.step import BuildError
from lab.upstream.trees import files_under, write_if_changed

DESCRIPTION = "Subject: [PATCH] net: fec: do better\n\nBecause --- it matters.\n"
MAIN = f"{linux.DRIVER_FOLDER}/fec_main.c"


@pytest.fixture
def patch(tmp_path):
    path = tmp_path / "driver.patch"
    path.write_text(DESCRIPTION)
    return path


@pytest.fixture
def tree(tmp_path, empty_cache, monkeypatch):
    """Laid out from a two-file kernel, with no patch yet."""
    kernel = tmp_path / "kernel"
    write_if_changed(kernel / MAIN, "old\n")
    write_if_changed(kernel / linux.PATCHED_FOLDERS[1] / "fsl-fec.txt", "binding\n")
    monkeypatch.setattr(linux, "source", lambda: kernel)
    driver_patch.lay_out(tmp_path / "none.patch", tmp_path / "tree")
    return tmp_path / "tree"


def contents(tree):
    return {name: (tree / name).read_text() for name in files_under(tree)}


def test_edits_and_new_files_survive_the_round_trip(patch, tree):
    (tree / MAIN).write_text("new\n")
    (tree / linux.DRIVER_FOLDER / "fec_smc.c").write_text("added\n")
    edited = contents(tree)
    driver_patch.refresh(patch, tree)
    first = patch.read_text()
    assert first.startswith(DESCRIPTION + "---\n")

    shutil.rmtree(tree)
    driver_patch.lay_out(patch, tree)
    assert contents(tree) == edited
    driver_patch.refresh(patch, tree)
    assert patch.read_text() == first


def test_laying_out_never_overwrites_edits(patch, tree):
    with pytest.raises(BuildError, match="may hold your edits"):
        driver_patch.lay_out(patch, tree)


def test_an_unchanged_tree_does_not_empty_the_patch(patch, tree):
    with pytest.raises(BuildError, match="no changes"):
        driver_patch.refresh(patch, tree)
    assert patch.read_text() == DESCRIPTION


def test_a_file_outside_the_driver_is_refused(patch, tree):
    (tree / "notes.txt").touch()
    with pytest.raises(BuildError, match=r"notes\.txt"):
        driver_patch.refresh(patch, tree)

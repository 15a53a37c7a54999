# SPDX-License-Identifier: BSD-3-Clause

import shutil

import pytest

from build import driver_patch, kernels
from build.driver_source import DRIVER_FOLDER, PATCHED_FOLDERS
from build.step import BuildError
from build.trees import files_under, write_if_changed

DESCRIPTION = "Subject: [PATCH] net: fec: do better\n\nBecause --- it matters.\n"
MAIN = f"{DRIVER_FOLDER}/fec_main.c"
SHARED = f"{DRIVER_FOLDER}/fec_smc.c"


@pytest.fixture
def series(tmp_path, empty_cache, monkeypatch):
    """An old and a new kernel of two files each, whose patches are still empty."""
    made = {}
    for name in ("5.10", "6.12"):
        write_if_changed(tmp_path / name / MAIN, f"{name}\n")
        write_if_changed(tmp_path / name / PATCHED_FOLDERS[1] / "fec.txt", "binding\n")
        made[name] = kernels.Series(name, name, tmp_path / f"{name}.patch")
    monkeypatch.setattr(kernels, "SUPPORTED", made)
    monkeypatch.setattr(kernels, "source_tree", lambda name: tmp_path / name)
    return made["5.10"], made["6.12"]


@pytest.fixture
def tree(tmp_path, series):
    driver_patch.lay_out(series[0], tmp_path / "tree")
    return tmp_path / "tree"


def contents(tree):
    return {str(name): (tree / name).read_text() for name in files_under(tree)}


def lay_out_again(series, tree):
    shutil.rmtree(tree)
    driver_patch.lay_out(series, tree)


def test_edits_and_new_files_survive_the_round_trip(series, tree):
    patch = series[0].patch
    patch.write_text(DESCRIPTION)
    (tree / MAIN).write_text("new\n")
    (tree / SHARED).write_text("added\n")
    edited = contents(tree)
    driver_patch.refresh(tree=tree)
    first = patch.read_text()
    assert first.startswith(DESCRIPTION + "---\n")

    lay_out_again(series[0], tree)
    assert contents(tree) == edited
    driver_patch.refresh(tree=tree)
    assert patch.read_text() == first


def test_shared_files_alone_reach_the_other_series(series, tree):
    old, new = series
    dropped = f"{DRIVER_FOLDER}/fec_smc.h"
    for name in (MAIN, SHARED, dropped):
        (tree / name).write_text("first\n")
    driver_patch.refresh(tree=tree)

    lay_out_again(new, tree)
    assert [contents(tree)[name] for name in (MAIN, SHARED)] == ["6.12\n", "first\n"]
    for name in (MAIN, SHARED):
        (tree / name).write_text("second\n")
    (tree / dropped).unlink()
    driver_patch.refresh(tree=tree)

    lay_out_again(old, tree)
    assert [contents(tree)[name] for name in (MAIN, SHARED)] == ["first\n", "second\n"]
    assert dropped not in contents(tree)


def test_one_series_tree_never_becomes_the_others_patch(series, tree):
    (tree / SHARED).write_text("added\n")
    with pytest.raises(BuildError, match=r"holds the driver of Linux 5\.10"):
        driver_patch.refresh(series[1], tree)
    assert not any(each.patch.exists() for each in series)


def test_a_tree_that_names_no_series_is_of_5_10(series, tree):
    (tree / driver_patch.SERIES_NOTE).unlink()
    (tree / MAIN).write_text("new\n")
    (tree / SHARED).write_text("added\n")
    driver_patch.refresh(tree=tree)
    assert [MAIN in each.patch.read_text() for each in series] == [True, False]


def test_laying_out_never_overwrites_edits(series, tree):
    with pytest.raises(BuildError, match="may hold your edits"):
        driver_patch.lay_out(series[0], tree)


def test_an_unchanged_tree_does_not_empty_the_patch(series, tree):
    series[0].patch.write_text(DESCRIPTION)
    with pytest.raises(BuildError, match="no changes"):
        driver_patch.refresh(tree=tree)
    assert series[0].patch.read_text() == DESCRIPTION


def test_a_file_outside_the_driver_is_refused(tree):
    (tree / "notes.txt").touch()
    with pytest.raises(BuildError, match=r"notes\.txt"):
        driver_patch.refresh(tree=tree)

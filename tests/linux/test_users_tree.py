# SPDX-License-Identifier: BSD-3-Clause
"""LINUX and LINUX_SRC.

A whole kernel takes minutes to build, so these trees have a series' real driver
under a small Makefile, which has Kbuild's targets and joins files for a compiler.
"""

import os
import subprocess
import sys

import pytest

from build.driver_source import DRIVER_FOLDER, copy_patched_folders
from build.kernels import SUPPORTED, Kernel
from build.linux import KEPT_FILES, KEPT_FOLDERS
from build.paths import CHECKOUT
from build.trees import files_under, write_if_changed

MAKEFILE = f"""\
VERSION = {{}}
PATCHLEVEL = {{}}
SUBLEVEL = 1
allnoconfig:
	cp $(KCONFIG_ALLCONFIG) $(O)/.config
$(O)/%.o: init/%.c
	cp $< $@ && echo $< >> $(O)/compiled
Image: $(O)/main.o $(O)/other.o
	cd $(O) && mkdir -p arch/arm64/boot {" ".join(KEPT_FOLDERS)}
	cd $(O) && touch modules.order {" ".join(KEPT_FILES)}
	cat $^ $(O)/compiled > $(O)/arch/arm64/boot/Image
modules:
	$(if $(M),cat $(M)/fec_*.c > $(M)/fec.ko)
"""
SMC_MODE = "fsl,imx8mq-fec-smc"


@pytest.fixture(params=SUPPORTED)
def series(request):
    return SUPPORTED[request.param]


@pytest.fixture
def tree(tmp_path, series):
    folder = tmp_path / "my linux"
    copy_patched_folders(Kernel(series), folder)
    write_if_changed(folder / "Makefile", MAKEFILE.format(*series.name.split(".")))
    for name in ("main", "other"):
        write_if_changed(folder / f"init/{name}.c", f"{name}\n")
    return folder


@pytest.fixture
def run(tmp_path):
    def python(*arguments, series="", tree=""):
        environment = {
            "CNA_CACHE": str(tmp_path / "cache"),
            "CNA_LINUX": series,
            "CNA_LINUX_SRC": str(tree),
            "PYTHONPATH": str(CHECKOUT / "tools"),
        }
        return subprocess.run(
            [sys.executable, *arguments],
            env=os.environ | environment,
            capture_output=True,
            text=True,
        )

    return python


@pytest.fixture
def build(run):
    """The contents of what `make linux` makes: the kernel, and then the drivers."""

    def make_linux(tree):
        result = run("-m", "build", "linux", tree=tree)
        assert result.returncode == 0, result.stderr
        return [(tree / path).read_text() for path in result.stdout.splitlines()]

    return make_linux


@pytest.fixture
def refusal(run):
    def make_linux(**choice):
        result = run("-m", "build", "linux", **choice)
        assert result.returncode == 1
        assert "Traceback" not in result.stderr
        return result.stderr

    return make_linux


def state(tree):
    paths = [tree, *tree.rglob("*")]
    return {path: (path.stat().st_ctime_ns, path.stat().st_size) for path in paths}


def apply(series, tree):
    subprocess.run(["patch", "-sp1", "-i", series.patch], cwd=tree, check=True)


def test_a_clean_tree_gets_its_series_patch_and_stays_as_it_was(tree, build):
    before = state(tree)
    image, stock, patched = build(tree)
    assert image.startswith("main\nother\n")
    assert SMC_MODE not in stock
    assert SMC_MODE in patched
    assert state(tree) == before


def test_a_tree_that_carries_the_patch_is_built_as_it_is(series, tree, build, run):
    _, stock, patched = build(tree)
    apply(series, tree)
    before = state(tree)
    assert build(tree)[1:] == [patched]
    script = "from build import linux; print(linux.fec_module(False), end='')"
    assert (tree / run("-c", script, tree=tree).stdout).read_text() == stock
    assert state(tree) == before

    write_if_changed(tree / DRIVER_FOLDER / "fec_smc.c", "merged by hand\n")
    assert "merged by hand" in build(tree)[1]
    assert "needs a clean tree" in run("-c", script, tree=tree).stderr


def test_an_edit_compiles_only_what_it_touches(tree, build):
    build(tree)
    write_if_changed(tree / "init/other.c", "edited\n")
    main, other, *compiled = build(tree)[0].split()
    assert (main, other) == ("main", "edited")
    # Make runs its jobs in parallel, so they end in any order.
    assert sorted(compiled) == ["init/main.c", "init/other.c", "init/other.c"]


def test_a_driver_that_the_patch_does_not_fit_is_refused_before_the_build(
    series, tree, refusal, tmp_path
):
    write_if_changed(tree / DRIVER_FOLDER / "fec_main.c", "a vendor's own\n")
    message = refusal(tree=tree)
    assert f"{series.patch.name} does not apply to it. Merge the patch" in message
    assert "compiled" not in {path.name for path in files_under(tmp_path / "cache")}


def test_another_series_is_told_the_supported_ones(tree, refusal):
    write_if_changed(tree / "Makefile", MAKEFILE.format(6, 6))
    assert "holds Linux 6.6.1. Supported: Linux 5.10, 6.12." in refusal(tree=tree)
    assert "Supported: Linux 5.10, 6.12." in refusal(series="6.6")


def test_linux_may_not_contradict_the_tree(series, tree, refusal):
    (other,) = SUPPORTED.keys() - {series.name}
    assert f"holds Linux {series.name}.1" in refusal(series=other, tree=tree)

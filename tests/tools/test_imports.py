# SPDX-License-Identifier: BSD-3-Clause
"""`make lint-imports` objects to an import that runs the wrong way."""

import importlib.machinery
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from build.paths import CHECKOUT

SETTINGS = CHECKOUT / "pyproject.toml"
PACKAGES = tomllib.loads(SETTINGS.read_text())["tool"]["importlinter"]["root_packages"]


@pytest.mark.parametrize(
    ("imports", "broken"),
    [
        ({"lab/a": "build.a", "build/a": "cna.a, libfdt", "cna/a": "os"}, None),
        ({"build/a": "lab.a", "lab/a": "os"}, "Imports run one way"),
        ({"cna/a": "build.a", "build/a": "os"}, "Imports run one way"),
        ({"lab/a": "lab.b", "lab/b": "lab.a"}, "No package has a cycle"),
        ({"cna/a": "libfdt"}, "The cna command needs none"),
    ],
)
def test_the_contracts(tmp_path, imports, broken):
    shutil.copy(SETTINGS, tmp_path)
    imports = {"cna/fdt": "libfdt", **imports}
    for package in PACKAGES:
        (tmp_path / package).mkdir()
        (tmp_path / package / "__init__.py").touch()
    for module, imported in imports.items():
        (tmp_path / f"{module}.py").write_text(f"import {imported}\n")
    done = subprocess.run(
        [Path(sys.executable).with_name("lint-imports")],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == (1 if broken else 0), done.stdout + done.stderr
    assert not broken or re.search(f"^{broken}.* BROKEN", done.stdout, re.MULTILINE)


def test_the_contracts_cover_every_package():
    folders = {file.parent.name for file in CHECKOUT.glob("tools/*/__init__.py")}
    assert {*folders, "bench"} == set(PACKAGES)


def test_folders_of_the_same_name_hide_no_package(monkeypatch):
    """The outputs are in build/, and the board's model is in tools/qemu."""
    monkeypatch.syspath_prepend(CHECKOUT)
    find = importlib.machinery.PathFinder.find_spec
    assert find("build").origin == str(CHECKOUT / "tools/build/__init__.py")
    assert importlib.import_module("qemu.qmp").QMPClient

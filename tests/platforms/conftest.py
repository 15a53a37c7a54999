# SPDX-License-Identifier: BSD-3-Clause
"""The other TF-A and the other SoC."""

import sys
from pathlib import Path

import pytest

from build import pins
from build.paths import CHECKOUT
from build.sources import source_tree

sys.path.append(str(CHECKOUT / "tests/conformance"))


def pytest_addoption(parser):
    parser.addoption("--firmware-root", type=Path, default=CHECKOUT, metavar="DIR")


@pytest.fixture(scope="session")
def firmware_root(pytestconfig):
    return pytestconfig.getoption("firmware_root")


@pytest.fixture(params=["2.8", "2.12"])
def tf_a(request, monkeypatch):
    """Builds on each supported TF-A in turn."""
    tree = source_tree(pins.TF_A_2_8) if request.param == "2.8" else ""
    monkeypatch.setenv("CNA_TFA_SRC", str(tree))
    return request.param

# SPDX-License-Identifier: BSD-3-Clause
"""The agent's suite's options, fixtures and helpers serve here too."""

import runpy
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

AGENT = Path(__file__).resolve().parents[1] / "agent"

pytest.register_assert_rewrite("store_rig", "store_format", "bare_store", "courier")

sys.path.append(str(AGENT))
_shared = runpy.run_path(str(AGENT / "conftest.py"))
globals().update({name: _shared[name] for name in _shared if not name.startswith("__")})


@pytest.fixture
def new_device():
    """Takes store_rig.Device's arguments."""
    from store_rig import Device

    with ExitStack() as stack:

        def start(changes=None, **options):
            device = Device(changes, **options)
            stack.callback(device.close)
            return device

        yield start


@pytest.fixture
def device(new_device):
    return new_device()

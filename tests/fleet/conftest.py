# SPDX-License-Identifier: BSD-3-Clause
"""The agent's suite's options, fixtures and helpers serve here too."""

import runpy
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from cna import fit
from cna.image_keys import load_private_key
from lab import releases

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


@pytest.fixture(scope="module")
def images(tmp_path_factory):
    """Two tiny systems, of the security versions 2 and 3."""
    folder = tmp_path_factory.mktemp("images")
    (folder / "Image").write_bytes(bytes(0x38) + b"ARM\x64" + bytes(2000))
    subprocess.run(
        ["dtc", "-o", folder / "board.dtb"], input=b"/dts-v1/; / { };", check=True
    )
    linux = fit.Linux(folder / "Image", folder / "board.dtb", None, None)
    key = load_private_key(releases.private_key_file(releases.OURS))
    for version in (2, 3):
        release = fit.Release(key, "nitrogen8m", version)
        (folder / f"{version}.fit").write_bytes(fit.build(linux, "mkimage", release))
    return folder / "2.fit", folder / "3.fit"

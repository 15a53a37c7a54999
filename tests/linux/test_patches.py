# SPDX-License-Identifier: BSD-3-Clause
"""The driver patches, on the real kernels' sources."""

from build.driver_source import driver_source
from build.kernels import SUPPORTED, Kernel


def test_each_patch_applies_alone_and_adds_the_same_files():
    added = []
    for series in SUPPORTED.values():
        stock, patched = (
            driver_source(Kernel(series), patched) for patched in (False, True)
        )
        new = (path for path in patched.iterdir() if not (stock / path.name).exists())
        added.append({path.name: path.read_text() for path in new})
    assert added[0].keys() == {"fec_smc.c", "fec_smc.h"}
    assert all(files == added[0] for files in added), "run `make refresh-patch`"

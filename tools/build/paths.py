# SPDX-License-Identifier: BSD-3-Clause
"""Where the checkout, its outputs and the cache are."""

from pathlib import Path

from build.step import BuildError
from cna.checkout import cache_root

__all__ = ["BUILD", "CHECKOUT", "cache_area", "cache_root"]

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = CHECKOUT / "build"
CACHE_LAYOUT_VERSION = "v1"


def cache_area(name: str) -> Path:
    folder = cache_root() / CACHE_LAYOUT_VERSION / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BuildError(
            f"cannot create the cache {folder}: {error.strerror}. "
            "Set CNA_CACHE to a folder that you can write."
        ) from error
    return folder

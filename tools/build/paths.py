# SPDX-License-Identifier: BSD-3-Clause
"""Where the checkout, its outputs and the cache are."""

from pathlib import Path

from cna.checkout import cache_root

__all__ = ["BUILD", "CHECKOUT", "cache_root"]

CHECKOUT = Path(__file__).resolve().parents[2]
BUILD = CHECKOUT / "build"

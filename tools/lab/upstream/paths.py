# SPDX-License-Identifier: BSD-3-Clause
"""Where the checkout, its outputs and the cache are."""

import os
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
BUILD = CHECKOUT / "build"


def cache_root() -> Path:
    return Path(os.environ.get("CNA_CACHE") or "~/.cache/cna").expanduser().resolve()

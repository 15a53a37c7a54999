# SPDX-License-Identifier: BSD-3-Clause
"""The conformance suite's options, fixtures and helpers serve here too."""

import runpy
import sys
from pathlib import Path

CONFORMANCE = Path(__file__).resolve().parents[1] / "conformance"

sys.path += [str(CONFORMANCE), str(CONFORMANCE.with_name("lab"))]
_shared = runpy.run_path(str(CONFORMANCE / "conftest.py"))
globals().update({name: _shared[name] for name in _shared if not name.startswith("_")})

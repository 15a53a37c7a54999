# SPDX-License-Identifier: BSD-3-Clause
"""The options, fixtures and helpers of the updates' suite serve here too."""

import runpy
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

UPDATES = Path(__file__).resolve().parents[1] / "updates"

pytest.register_assert_rewrite("firmware_board")

sys.path.append(str(UPDATES))
_shared = runpy.run_path(str(UPDATES / "conftest.py"))
globals().update({name: _shared[name] for name in _shared if not name.startswith("_")})


@pytest.fixture(scope="module")
def module_board(request):
    """As new_board, for a fixture that a module's tests share."""
    with ExitStack() as stack:
        yield lambda **arguments: stack.enter_context(
            _shared["lab_board"](request.config, **arguments)
        )

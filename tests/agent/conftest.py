# SPDX-License-Identifier: BSD-3-Clause
"""The conformance suite's options, fixtures and helpers serve here too."""

import runpy
import sys
from pathlib import Path

import pytest

from lab.errors import LabError

CONFORMANCE = Path(__file__).resolve().parents[1] / "conformance"

# Some tests import it before others name it as a plugin.
pytest.register_assert_rewrite("transport_rig")

sys.path.append(str(CONFORMANCE))
_shared = runpy.run_path(str(CONFORMANCE / "conftest.py"))
globals().update({name: _shared[name] for name in _shared if not name.startswith("_")})


@pytest.fixture(scope="session")
def agent_board(request):
    """One board that runs the agent, put back in order after each test."""
    files = _shared["guest_files"](request.session)
    with _shared["lab_board"](request.config, service="agent", files=files) as board:
        yield board


@pytest.fixture(autouse=True)
def _restoring_agent_board(request):
    if "agent_board" not in request.fixturenames:
        yield
        return
    board = request.getfixturevalue("agent_board")
    start = request.node.stash[_shared["WATCHED"]][board] = board.console.mark()
    board.wire.forget()
    yield

    if request.node.get_closest_marker("dirty") or board.has_panicked(since=start):
        board.power_cycle()
        return
    try:
        board.restore()
    except LabError as error:
        board.power_cycle()
        pytest.fail(f"the board had to be switched off and on: {error}", pytrace=False)

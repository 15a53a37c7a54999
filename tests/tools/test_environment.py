# SPDX-License-Identifier: BSD-3-Clause
"""No checkout's `make setup` disturbs the Python that another one is running."""

import subprocess
from pathlib import Path

import pytest

from build.paths import CHECKOUT


@pytest.fixture
def set_up(empty_cache, tmp_path):
    def run(requirements):
        file = tmp_path / "requirements.txt"
        file.write_text(requirements)
        script = CHECKOUT / "tools/setup/venv.sh"
        subprocess.run([script, "install", empty_cache, file], check=True)
        path = subprocess.check_output([script, "path", empty_cache, file], text=True)
        assert (empty_cache / "venv").resolve() == Path(path.strip())
        return Path(path.strip())

    return run


def state_of(venv):
    return {path: path.lstat().st_mtime_ns for path in venv.glob("lib/**/*.py")}


def test_an_environment_that_was_whole_is_left_alone(set_up):
    ours = set_up("# One checkout's.\n")
    before = state_of(ours)
    assert before

    assert set_up("# Another's.\n") != ours
    assert state_of(ours) == before

    # What the release's script leaves when it is interrupted.
    (ours / "installed-requirements.txt").unlink()
    assert set_up("# One checkout's.\n") == ours
    assert state_of(ours) == before

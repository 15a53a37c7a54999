# SPDX-License-Identifier: BSD-3-Clause
"""docs/guide/tutorial.md, followed to the letter."""

import re
import signal
import subprocess
import sys

import pytest

from build.paths import CHECKOUT

PAGE = CHECKOUT / "docs/guide/tutorial.md"
TIMEOUT = 900


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGE.read_text(), re.M | re.S)


def run(script, folder):
    return subprocess.check_output(
        ["sh", "-ec", script], cwd=folder, text=True, timeout=TIMEOUT
    )


@pytest.mark.long
def test_tutorial_ends_in_a_confirmed_update(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    # Make sets it, and the reader's terminal does not.
    monkeypatch.delenv("CNA_CONFIG", raising=False)
    for name in ("cna", "tools"):
        (tmp_path / name).symlink_to(CHECKOUT / name)
    make_key, start_board, quarantine, update = blocks("sh")
    folder = tmp_path / "build/tutorial"
    run(make_key, tmp_path)
    (folder / "board.py").write_text(*blocks("python"))
    # The cache may be elsewhere.
    start_board = start_board.replace("~/.cache/cna/venv/bin/python", sys.executable)

    with subprocess.Popen(
        ["sh", "-c", f"exec env --default-signal=INT {start_board}"],
        cwd=folder,
        stdout=subprocess.PIPE,
        text=True,
    ) as board:
        try:
            assert "The board is up.\n" in board.stdout
            stored = r"\b(on|off) +yes$"
            states = re.findall(stored, run(quarantine, folder), re.M)
            assert (states[0], states[-1]) == ("on", "off")
            said = run(update, folder)
        finally:
            board.send_signal(signal.SIGINT)
            board.communicate(timeout=TIMEOUT)

    assert board.returncode == 0
    promised = re.findall(r'`("\w+": .+?)`', PAGE.read_text())
    assert promised
    assert [field for field in promised if field not in said] == []

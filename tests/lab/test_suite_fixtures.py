# SPDX-License-Identifier: BSD-3-Clause
"""The conformance suite's fixtures notice trouble, report it, and recover from it."""

import os
import re
import shutil
import subprocess
import sys

from scapy.layers.inet import ICMP
from scapy.utils import rdpcap

from build.paths import CHECKOUT

CASES = """
import os, signal, pytest

WARN = "echo '<4>WARNING: made up' > /dev/kmsg"
emulators = []

def guest_files():
    return {"/root/given": b"given"}

@pytest.mark.guarantee("G2")
def test_warns(board):
    emulators.append(board.pid)
    board.peer.ping(board.linux)
    board.run(WARN)

@pytest.mark.kernel_warning("made up")
def test_expects_a_warning_and_unloads(board):
    assert board.run("cat /root/given").output == "given"
    board.run(WARN + "; rmmod fec")

def test_gets_it_restored_and_kills_it(board):
    assert board.pid in emulators
    board.assert_linux_answers()
    os.kill(board.pid, signal.SIGKILL)
    board.run("true")

def test_gets_a_new_one(board):
    assert board.pid not in emulators
    board.assert_linux_answers()
"""


def test_failures_are_reported_and_do_not_spread(tmp_path):
    for name in ("conftest.py", "results_table.py", "shared_target.py"):
        shutil.copy(CHECKOUT / "tests/conformance" / name, tmp_path)
    (tmp_path / "test_cases.py").write_text(CASES)

    run = subprocess.run(
        [sys.executable, "-m", "pytest", "--evidence=evidence"],
        cwd=tmp_path,
        env={
            **os.environ,
            "PYTHONPATH": str(CHECKOUT / "tools"),
            "CNA_CONFIG": str(CHECKOUT / os.environ.get("CNA_CONFIG", "cna.toml")),
        },
        capture_output=True,
        text=True,
        timeout=300,
    )

    rows = re.findall(r"^(G\d|-) +(.*?) +(pass|FAIL)$", run.stdout, re.MULTILINE)
    assert rows == [
        ("G2", "warns", "FAIL"),
        ("-", "expects a warning and unloads", "pass"),
        ("-", "gets it restored and kills it", "FAIL"),
        ("-", "gets a new one", "pass"),
    ], run.stdout
    assert "the kernel warned: WARNING: made up" in run.stdout
    assert "QEMU was ended by SIGKILL" in run.stdout
    pcap = tmp_path / "evidence/test_cases-test_warns-0.pcap"
    assert any(ICMP in packet for packet in rdpcap(str(pcap)))

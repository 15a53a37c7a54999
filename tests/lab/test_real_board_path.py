# SPDX-License-Identifier: BSD-3-Clause
"""The conformance suite runs on a board with only an interface and a serial port."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from build import system
from build.paths import CHECKOUT
from build.qemu import qemu
from lab.stand_in import NAMESPACE, unavailable

CASES = {
    "test_basics.py::test_service_echoes_udp_of_every_size": "passed",
    "test_basics.py::test_patched_driver_works_natively": "skipped",
    "test_life_frames.py::test_full_size_tagged_frames_pass_at_all_eight_priorities": (
        "passed"
    ),
    "test_life_link.py::test_service_follows_the_link_while_eth0_is_down": "skipped",
    "test_life_kernel.py::test_linux_panics_under_a_flood": "passed",
    # This one shows that the reset command brought the board back.
    "test_life_transmit.py::test_iperf3_over_tcp[from_linux]": "passed",
}


def test_suite_runs_through_a_tap_and_a_pty(tmp_path):
    if reason := unavailable():
        pytest.skip(reason)
    # Nothing can be downloaded from inside the namespace.
    config = system.load_config()
    linux = system.build_linux(tmp_path, config, "cna")
    system.build_emmc(tmp_path, config, "cna", linux)
    qemu()

    report = tmp_path / "junit.xml"
    run = subprocess.run(
        [
            *(
                *NAMESPACE,
                sys.executable,
                Path(__file__).with_name("stand_in_board.py"),
            ),
            *(f"tests/conformance/{case}" for case in CASES),
            *(f"--junitxml={report}", f"--evidence={tmp_path}"),
        ],
        cwd=CHECKOUT,
        env={**os.environ, "PYTHONPATH": str(CHECKOUT / "tools")},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    results = {
        case.get("name"): "passed" if case.find("skipped") is None else "skipped"
        for case in ElementTree.parse(report).iter("testcase")
    }
    assert results == {case.split("::")[1]: result for case, result in CASES.items()}
    assert "skipped: needs the emulated board and its switches" in run.stdout
    assert '<property name="guarantee" value="G6"' in report.read_text()

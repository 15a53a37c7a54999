# SPDX-License-Identifier: BSD-3-Clause
"""Only a test that passes with the guard, and fails without it, catches a control."""

from pathlib import Path

import pytest
import run
from control import FALSE, PLUS_ONE, TRUE, Control

HOST_TEST = "manifest:keys_that_cannot_work_together_are_refused"
GUARDED = Path("services/guarded.c")
CONFTEST = """
def pytest_addoption(parser):
    parser.addoption("--firmware-root")
    parser.addoption("--evidence")
"""
TEST = """
import os, pathlib, subprocess, pytest
from build.step import BuildError

root = pathlib.Path(os.environ["CNA_FIRMWARE_ROOT"])
intact = "&& 0" not in (root / "services/guarded.c").read_text()

@pytest.fixture
def setup():
    assert intact

def test_notices(): assert intact
def test_is_blind(): pass
def test_always_fails(): assert False
def test_is_skipped(): intact or pytest.skip()
def test_does_not_start(setup): pass
def test_does_not_compile(): subprocess.run(str(intact).lower(), check=True)
def test_does_not_build():
    if not intact: raise BuildError("make fails")
"""


@pytest.mark.parametrize(
    ("case", "verdict"),
    [
        ("notices", "caught"),
        ("is_blind", "MISSED"),
        ("always_fails", "ERROR"),
        ("is_skipped", "ERROR"),
        ("does_not_start", "ERROR"),
        ("does_not_compile", "ERROR"),
        ("does_not_build", "ERROR"),
        ("does_not_exist", "ERROR"),
    ],
)
def test_with_pytest_as_the_judge(tmp_path, monkeypatch, capsys, case, verdict):
    (tmp_path / "services").mkdir()
    (tmp_path / GUARDED).write_text("/* guard: it */ if (a) x();")
    (tmp_path / "conftest.py").write_text(CONFTEST)
    (tmp_path / "test_it.py").write_text(TEST)
    monkeypatch.setattr(run, "CHECKOUT", tmp_path)
    monkeypatch.setattr(run, "SOURCE_FOLDERS", ["services"])
    monkeypatch.setattr(Control, "judge", "pytest")

    control = Control("G1", "it", FALSE, f"{tmp_path}/test_it.py::test_{case}")
    assert run.count_caught([control], {"it": [GUARDED]}) == (verdict == "caught")
    assert f"\n{verdict:6} {control}" in capsys.readouterr().out


def test_with_a_host_program_as_the_judge(monkeypatch, capsys):
    anchors = run.find_anchors()
    mutate = run.guards.mutate
    monkeypatch.setattr(
        run.guards,
        "mutate",
        lambda *asked: "not C" if asked[-1] is PLUS_ONE else mutate(*asked),
    )
    cases = [
        (FALSE, HOST_TEST, "caught"),
        (FALSE, "manifest:a_good_manifest_gives_its_values", "MISSED"),
        # This leaves a failing program behind, for the build that fails.
        (TRUE, HOST_TEST, "caught"),
        (PLUS_ONE, HOST_TEST, "ERROR"),
        (FALSE, "manifest:no_such_test", "ERROR"),
        (FALSE, "no_such_program:test", "ERROR"),
    ]
    controls = [Control("G4", "manifest-macs", *case[:2]) for case in cases]
    assert run.count_caught(controls, anchors) == 2
    output = capsys.readouterr().out
    for control, (*_, verdict) in zip(controls, cases, strict=True):
        assert f"\n{verdict:6} {control}" in output


def test_a_threat_without_a_control_is_named():
    controls = [control for table in run.load_tables().values() for control in table]
    rest = [control for control in controls if control.stands_for != "T1"]
    assert "no control stands for T1" in run.mismatches(rest, run.find_anchors())

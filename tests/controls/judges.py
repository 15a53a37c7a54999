# SPDX-License-Identifier: BSD-3-Clause
"""Runs a control's test against a source root, on the host or on the lab."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from control import Control

CHECKOUT = Path(__file__).resolve().parents[2]
HOST_TIMEOUT_SECONDS = 300
FUZZ_OPTIONS = ["-seed=1", "-max_len=64", "-len_control=0", "-entropic=0"]
HOST_FAILURE = re.compile(
    r"(?:VIOLATION: |ERROR: Address|runtime error: |ERROR: |\[  ERROR   \] --- )(.+)"
)


class Inconclusive(Exception):
    """The test neither passed nor failed, so the control proves nothing."""


@dataclass(frozen=True)
class Outcome:
    failed: bool
    reason: str = "it passes"


def run(argv: list[str], timeout: float | None = None) -> tuple[int, str]:
    environment = {
        **os.environ,
        "MAKEFLAGS": "",  # a parent make's job slots do not reach through Python
        "ASAN_OPTIONS": "symbolize=0:detect_leaks=0",
    }
    try:
        result = subprocess.run(
            argv,
            cwd=CHECKOUT,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise Inconclusive("the test does not end") from None
    return result.returncode, result.stdout


def run_host_test(root: Path, test: str) -> Outcome:
    name, _, case = test.partition(":")
    program = root / "out" / name
    variables = [f"CNA_ROOT={root}", f"OUT={program.parent}", "WERROR="]
    jobs = f"-j{os.cpu_count()}"
    status, output = run(["make", "-sC", "tests/host", jobs, *variables, str(program)])
    if status != 0:
        raise Inconclusive(f"the build fails:\n{output}")

    arguments = [case]
    if name.startswith("fuzz-"):
        arguments = [*FUZZ_OPTIONS, f"-runs={case}", f"-artifact_prefix={root}/"]
    status, output = run([str(program), *arguments], HOST_TIMEOUT_SECONDS)
    if status == 0:
        return Outcome(failed=False)
    if failure := HOST_FAILURE.search(output):
        return Outcome(failed=True, reason=failure[1][:100])
    raise Inconclusive(f"it ends with status {status}:\n{output}")


def run_lab_test(root: Path, node_id: str) -> Outcome:
    # Built first, as a test that boots its own board would fail on a bad build.
    build = (
        "import sys, pathlib; from lab import system;"
        "from build import firmware, uboot;"
        "uboot.build(pathlib.Path(sys.argv[1]));"
        "firmware.firmware(system.load_config(), pathlib.Path(sys.argv[1]))"
    )
    status, output = run([sys.executable, "-c", build, str(root)])
    if status != 0:
        raise Inconclusive(f"the build fails:\n{output}")

    report = root / "report.xml"
    report.unlink(missing_ok=True)
    options = ["-x", f"--firmware-root={root}", f"--junitxml={report}"]
    status, output = run([sys.executable, "-m", "pytest", *options, node_id])
    if not report.exists():
        raise Inconclusive(f"pytest does not start:\n{output}")
    results = ElementTree.parse(report)
    if (failure := results.find(".//failure")) is not None:
        reason = failure.get("message", "").partition("\n")[0]
        return Outcome(failed=True, reason=reason[:100])
    if status != 0 or results.find(".//skipped") is not None:
        raise Inconclusive(f"it is skipped, or fails outside the test:\n{output}")
    return Outcome(failed=False)


def run_test(root: Path, control: Control) -> Outcome:
    runner = run_lab_test if control.needs_lab else run_host_test
    return runner(root, control.test)

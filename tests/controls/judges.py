# SPDX-License-Identifier: BSD-3-Clause
"""Runs a control's test against a source root, on the host, the lab or CBMC."""

import importlib
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from control import Control

from build.paths import CHECKOUT
from build.step import BuildError

sys.path.append(str(CHECKOUT / "tests/proofs"))
prove = importlib.import_module("prove")

HOST_TIMEOUT_SECONDS = 300
FUZZ_OPTIONS = ["-seed=1", "-max_len=64", "-len_control=0", "-entropic=0"]
# Some tests build in their bodies, where pytest calls this a failure too.
BUILD_ERRORS = (BuildError, subprocess.CalledProcessError)
HOST_FAILURE = re.compile(
    r"(?:VIOLATION: |ERROR: Address|runtime error: |ERROR: |\[  ERROR   \] --- )(.+)"
)


class Inconclusive(Exception):
    """The test neither passed nor failed, so the control proves nothing."""


@dataclass(frozen=True)
class Outcome:
    failed: bool
    reason: str = "it passes"


def run(
    argv: list[str], timeout: float | None = None, **variables: str
) -> tuple[int, str]:
    environment = {
        **os.environ,
        **variables,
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


def run_pytest(root: Path, node_id: str) -> Outcome:
    report = root / "report.xml"
    report.unlink(missing_ok=True)
    options = ["-x", f"--firmware-root={root}", f"--junitxml={report}"]
    # An expected failure's evidence must not replace a real one's.
    options.append(f"--evidence={root}/evidence")
    command = [sys.executable, "-m", "pytest", *options, node_id]
    status, output = run(command, CNA_FIRMWARE_ROOT=str(root))
    if not report.exists():
        raise Inconclusive(f"pytest does not start:\n{output}")
    results = ElementTree.parse(report)
    if (failure := results.find(".//failure")) is not None:
        if any(error.__name__ in output for error in BUILD_ERRORS):
            raise Inconclusive(f"the build fails:\n{output}")
        reason = failure.get("message", "").partition("\n")[0]
        return Outcome(failed=True, reason=reason[:100])
    if status != 0 or results.find(".//skipped") is not None:
        raise Inconclusive(f"it is skipped, or fails outside the test:\n{output}")
    return Outcome(failed=False)


def run_proof(root: Path, test: str) -> Outcome:
    try:
        failure = prove.first_failure(root, test.removeprefix("proof:"))
    except prove.ProofError as error:
        raise Inconclusive(str(error)) from None
    if failure is None:
        return Outcome(failed=False)
    if failure.startswith("unwinding"):
        raise Inconclusive(f"it only outruns a loop's bound: {failure}")
    return Outcome(failed=True, reason=failure)


def run_test(root: Path, control: Control) -> Outcome:
    runners = {"host": run_host_test, "pytest": run_pytest, "proof": run_proof}
    return runners[control.judge](root, control.test)


def test_exists(control: Control) -> bool:
    program, _, case = control.test.partition(":")
    if control.judge == "proof":
        return case in prove.BY_NAME
    if control.judge == "pytest":
        paths = [CHECKOUT / program]
        definition = f"def {case.partition('[')[0].rpartition(':')[2]}("
    elif program.startswith("fuzz-"):
        paths = [CHECKOUT / "tests/host/fuzz" / f"{program.replace('-', '_')}.c"]
        definition = "LLVMFuzzerTestOneInput("
    else:
        paths = list(CHECKOUT.glob("tests/host/*/test_*.c"))
        definition = f"TEST({case})"
    return any(path.is_file() and definition in path.read_text() for path in paths)

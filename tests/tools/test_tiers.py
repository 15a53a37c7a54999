# SPDX-License-Identifier: BSD-3-Clause
"""`make test` and `make test-long` leave nothing out, and hide no failure."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from build.paths import CHECKOUT

MARKER = "long"
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
# A report on what `make fuzz` left, which runs it in a sub-make.
NO_STAGES = {"fuzz-coverage"}


def make(*arguments, root=CHECKOUT):
    command = ["make", "MAKE=true", "--dry-run", *arguments]
    output = subprocess.check_output(command, cwd=root, env=ENVIRONMENT, text=True)
    return output.replace("\\\n", " ")


def stages(tier, root=CHECKOUT):
    words = re.search(r"checks\.stages (.*)", make(tier, root=root))[1].split()
    return [word for word in words if not word.startswith("-")]


def selections(tier, root):
    """Each test file that the tier runs, with the marker that narrows it, if any."""
    commands = make(*stages(tier, root), root=root)
    for line in re.findall(r"-m pytest (.*)", commands):
        words = shlex.split(line)
        marker = words[words.index("-m") + 1] if "-m" in words else None
        places = [word for word in words if word.startswith("tests/")]
        ignored = re.findall(r"--ignore=(\S+)", line)
        for file in files_of_tests(root):
            if is_below(file, places) and not is_below(file, ignored):
                yield file, marker


def files_of_tests(root):
    return {path.relative_to(root) for path in root.glob("tests/**/test_*.py")}


def is_below(file, places):
    return any(file.is_relative_to(place) for place in places)


def left_out(root):
    short, long = set(selections("test", root)), set(selections("test-long", root))

    def is_run(file):
        is_marked = re.search(r"mark\.long\b", (root / file).read_text())
        rest_is_run = not is_marked or (file, MARKER) in long
        return (file, None) in long or ((file, None) in short and rest_is_run)

    return {file for file in files_of_tests(root) if not is_run(file)}


def test_every_test_file_is_in_a_tier():
    assert left_out(CHECKOUT) == set()


def test_a_new_folder_is_missed_but_a_new_marker_is_not(tmp_path):
    shutil.copy(CHECKOUT / "Makefile", tmp_path)
    for name in ("mk", "tools", "tf-a-plat", "requirements.txt"):
        (tmp_path / name).symlink_to(CHECKOUT / name)
    for folder in ("new", "image"):
        (tmp_path / "tests" / folder).mkdir(parents=True)
        (tmp_path / "tests" / folder / "test_it.py").write_text(
            f"@pytest.mark.{MARKER}"
        )
    assert left_out(tmp_path) == {Path("tests/new/test_it.py")}


def test_every_target_that_checks_something_is_in_a_tier():
    rules = "".join(file.read_text() for file in CHECKOUT.glob("mk/*.mk"))
    kinds = "test(?!-long-)|conformance|lint|coverage|fuzz|prove|controls|tcb"
    targets = set(re.findall(rf"^((?:{kinds})[\w-]*):", rules, re.MULTILINE))
    trace = make("--debug=basic", *stages("test"), *stages("test-long"))
    made = set(re.findall(r"Must remake target '(.*)'", trace))
    assert targets - made <= NO_STAGES


@pytest.fixture
def run_stages(tmp_path):
    (tmp_path / "Makefile").write_text(
        "built:\n\ttouch built\n"
        "user:\n\ttest -e built\n"
        "policy:\n\tchrt --pid $$$$\n"
        "broken:\n\techo the cause; false\n"
    )

    def run(*arguments):
        command = [sys.executable, "-m", "checks.stages", "--logs=logs", *arguments]
        environment = ENVIRONMENT | {"PYTHONPATH": str(CHECKOUT / "tools")}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


def test_each_stage_is_timed(run_stages):
    done = run_stages("built", "--after", "user")
    assert done.returncode == 0
    timed = re.findall(r"^passed +(\w+) +\d+:\d\d, ", done.stdout, re.MULTILINE)
    assert timed == ["built", "user"]


def test_an_idle_stage_gives_way_and_its_failure_counts(run_stages, tmp_path):
    done = run_stages("built", "--idle", "policy", "broken")
    assert "SCHED_IDLE" in (tmp_path / "logs/policy.log").read_text()
    assert done.returncode == 1
    assert done.stdout.endswith(":\n  make broken\n")


def test_the_rest_runs_after_a_failure_which_is_shown_and_listed(run_stages):
    done = run_stages("built", "--beside", "broken", "--after", "user")
    assert done.returncode == 1
    assert "\nthe cause\n" in done.stdout
    assert "passed  user" in done.stdout
    assert done.stdout.endswith(":\n  make broken\n")


def test_nothing_that_needs_a_failed_build_counts_as_passed(run_stages):
    done = run_stages("broken", "--after", "built")
    assert done.returncode == 1
    assert done.stdout.endswith(":\n  make broken\n  make built\n")

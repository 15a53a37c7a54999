# SPDX-License-Identifier: BSD-3-Clause
"""Each build here is a process of its own, as another checkout's would be."""

import fcntl
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from build.eviction import KEPT_DAYS
from build.paths import CHECKOUT

pytestmark = pytest.mark.usefixtures("empty_cache")

DAY = 24 * 60 * 60
PRELUDE = """
import os, signal
from build.cache import cached, workspace

def entry(name, produce=lambda step: None):
    return cached(name, [], produce)

def in_workspace(step):
    with workspace("tree", []) as tree:
        (tree / "object").touch()
        (step.out / "link").symlink_to(tree / "object")

def pause(path):
    print(path, flush=True)
    input()
"""


def start(code, python=sys.executable):
    return subprocess.Popen(
        [python, "-c", PRELUDE + code],
        env={**os.environ, "PYTHONPATH": str(CHECKOUT / "tools")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def build(code, status=0):
    process = start(code)
    output, _ = process.communicate()
    assert process.returncode == status
    return Path(output.strip())


@contextmanager
def paused(code, python=sys.executable):
    with start(code, python) as process:
        yield Path(process.stdout.readline().strip())
        process.communicate("\n")
    assert process.returncode == 0


@pytest.fixture
def days_pass(empty_cache):
    """Ages the cache. The last of the working days is yesterday."""

    def age(working, idle=0):
        days = empty_cache / "v1/days"
        for path in empty_cache.rglob("*"):
            then = path.lstat().st_mtime_ns - (idle + working + 1) * DAY * 10**9
            os.utime(path, ns=(then, then), follow_symlinks=False)
        for day in list(days.iterdir()):
            day.rename(days / f"aged-{time.time_ns()}")
        for ago in range(1, working + 1):
            day = days / f"aged-{time.time_ns()}"
            day.touch()
            os.utime(day, (time.time() - ago * DAY,) * 2)

    return age


def folder(path):
    path.mkdir(parents=True)
    (path / "file").touch()
    return path


def test_nothing_is_left_of_what_goes_unused(empty_cache, days_pass):
    build("entry('stale', in_workspace)")
    killed = "entry('killed', lambda step: os.kill(os.getpid(), signal.SIGKILL))"
    build(killed, status=-9)
    days_pass(working=KEPT_DAYS - 1)
    build("entry('new')")
    left = list(empty_cache.glob("v1/*/*"))
    assert {path.parent.name for path in left if "new" not in path.name} == {"days"}
    assert len(list(empty_cache.glob("v1/days/*"))) == KEPT_DAYS


def test_a_day_sooner_it_stays(days_pass):
    stale = build("print(entry('stale'))")
    days_pass(working=KEPT_DAYS - 2)
    build("entry('new')")
    assert stale.is_dir()


def test_a_holiday_evicts_nothing(days_pass):
    build("entry('first')")
    days_pass(working=KEPT_DAYS)
    before = build("print(entry('before'))")
    days_pass(working=0, idle=365)
    build("entry('new')")
    assert before.is_dir()


def test_using_an_entry_keeps_it_and_what_made_it(days_pass):
    code = "print(entry('outer', lambda step: entry('inner', in_workspace)))"
    outer, inner = build(code), build("print(entry('inner'))")
    stale = build("print(entry('stale'))")
    days_pass(working=KEPT_DAYS - 2)
    build(code)
    days_pass(working=KEPT_DAYS - 2)
    build("entry('new')")
    assert outer.is_dir()
    assert (inner / "link").is_file()
    assert not stale.exists()


@pytest.mark.parametrize(
    "code",
    [
        "pause(entry('board'))",
        "entry('build', lambda step: (os.utime(step.out, (1, 1)), pause(step.out)))",
        "with workspace('tree', []) as tree: pause(tree)",
    ],
    ids=["an entry", "an entry in the making", "a workspace"],
)
def test_a_running_process_keeps_what_it_uses(days_pass, code):
    stale = build("print(entry('stale'))")
    days_pass(working=0)
    with paused(code) as used:
        days_pass(working=2 * KEPT_DAYS)
        build("entry('new')")
        assert used.is_dir()
        assert not stale.exists()
    days_pass(working=KEPT_DAYS)
    build("entry('new')")
    assert not used.exists()


def test_old_environments_and_sources_go(empty_cache, days_pass):
    build("entry('first')")
    ours = ["venvs/" + "a" * 16, "venvs/retired.x", "sources/" + "a" * 16]
    kept = ["venvs/" + "b" * 16, "venvs/the user's", "sources/the user's"]
    for name in (*ours, *kept):
        folder(empty_cache / name)
    (empty_cache / "venv").symlink_to(kept[0])
    (empty_cache / "venv.lock").touch()
    days_pass(working=KEPT_DAYS)
    build("entry('new')")
    left = [*empty_cache.glob("venvs/*"), *empty_cache.glob("sources/*")]
    assert set(left) == {empty_cache / name for name in kept}


def test_an_environment_stays_while_it_is_set_up_or_run_in(empty_cache, days_pass):
    venv = empty_cache / "venvs" / ("a" * 16)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    build("entry('first')")
    with (empty_cache / "venv.lock").open("w") as setup:
        fcntl.flock(setup, fcntl.LOCK_EX)
        days_pass(working=KEPT_DAYS)
        build("entry('new')")
    assert venv.is_dir()

    with paused("pause(entry('board'))", venv / "bin/python"):
        days_pass(working=2 * KEPT_DAYS)
        build("entry('new')")
        assert venv.is_dir()
    days_pass(working=KEPT_DAYS)
    build("entry('new')")
    assert not venv.exists()

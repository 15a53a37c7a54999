# SPDX-License-Identifier: BSD-3-Clause
"""`cna demo`, from the installed wheel. It runs `make demo`, so these test that too."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from outside_world import environment, run
from scapy.utils import RawPcapReader

from build.paths import CHECKOUT, cache_root
from lab.demo import STEPS


@pytest.fixture
def folder(tmp_path):
    path = tmp_path / "a user's $(folder)"
    path.mkdir()
    return path


def state_of(venv):
    return {path: path.lstat().st_mtime_ns for path in venv.rglob("*")}


def processes_with(marker):
    found = []
    for file in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if marker.encode() in file.read_bytes():
                found.append(file.with_name("comm").read_text().strip())
    return found


def test_every_step_holds(installed, folder, capsys):
    before = state_of(installed)
    output = run([installed / "bin/cna", "demo"], folder)
    with capsys.disabled():
        print(f"\n{output}")

    plan, _, steps = output.partition("An emulated Nitrogen8M")
    assert f"in {cache_root()}\n" in plan
    assert f"go in {folder}/cna-demo\n" in plan
    assert re.findall(r"^ok +(.*?)  ", steps, re.MULTILINE) == list(STEPS)
    assert steps.endswith("Every step held.\n")
    with RawPcapReader(str(folder / "cna-demo/demo.pcap")) as capture:
        assert sum(1 for _ in capture) > 100
    assert "Kernel panic" in (folder / "cna-demo/console.log").read_text()
    assert state_of(installed) == before


@pytest.mark.parametrize("whole_group", [True, False], ids=["Ctrl-C", "kill -INT"])
def test_an_interrupt_leaves_nothing_running(installed, folder, whole_group):
    command = [installed / "bin/cna", "demo", "--output=out"]
    with subprocess.Popen(
        # A shell's background job ignores SIGINT, and so would its children.
        ["env", "--default-signal=INT", *command],
        cwd=folder,
        env=environment(STARTED_BY=str(folder.parent)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as demo:
        marker = f"STARTED_BY={folder.parent}\0"
        assert any(line.startswith("An emulated") for line in demo.stdout)
        running = processes_with(marker)
        (os.killpg if whole_group else os.kill)(demo.pid, signal.SIGINT)
        assert demo.wait() == 128 + signal.SIGINT
        assert any(name.startswith("qemu") for name in running)
        assert processes_with(marker) == []
        assert not re.search("Traceback|Every step held", demo.stdout.read())


def test_a_failure_is_reported_whatever_an_outer_make_was_told(installed, folder):
    output = run(
        [installed / "bin/cna", "demo", "--output=out"],
        folder,
        status=1,
        MAKEFLAGS="--ignore-errors",
        CNA_FIRMWARE_ROOT=str(folder),
    )
    assert re.search(r"^demo: .", output, re.MULTILINE)


@pytest.mark.parametrize(
    ("option", "cache", "message"),
    [
        ("--output=file/out", "cache", "file/out: cannot write there"),
        ("--config=bad.toml", "cache", "timer.maxhz: unknown key"),
        ("--output=out", "file/cache", "Set CNA_CACHE to a folder that you can write"),
        ("--output=out", "cache", "cannot be built under a path with spaces"),
    ],
    ids=["output", "config", "cache", "spaces"],
)
def test_what_cannot_work_is_refused_at_once(installed, folder, option, cache, message):
    (folder / "file").touch()
    good = (CHECKOUT / "cna.toml").read_text()
    (folder / "bad.toml").write_text(good.replace("max_hz", "maxhz"))
    command = [installed / "bin/cna", "demo", option]
    output = run(command, folder, status=1, CNA_CACHE=cache)
    assert message in output
    assert "Traceback" not in output


def test_a_folder_that_cannot_be_written_is_no_obstacle(installed, folder, tmp_path):
    (folder / "cna-demo").touch()
    # This cache ends the run as soon as make starts.
    variables = {"CNA_CACHE": "cache", "TMPDIR": str(tmp_path)}
    output = run([installed / "bin/cna", "demo"], folder, status=1, **variables)
    [chosen] = tmp_path.glob("cna-demo-*")
    assert f"The results go in {chosen}\n" in output

# SPDX-License-Identifier: BSD-3-Clause
"""`cna image` and `cna update` against the real agent and U-Boot."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest
from everyday import ENET
from tiny_board import NO_STORE

from build import releases
from build.paths import CHECKOUT
from cna.cli import main

RULE = {"direction": "in", "action": "drop", "protocol": 132}
CUT_AFTER_BYTES = 1 << 20


@pytest.fixture
def device(request, new_board, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    settings = getattr(request, "param", {})
    board = new_board(service="agent", updates=True, settings=settings)
    board.agent.set_rules([RULE])
    return board


def build_image(board, path, key):
    """With the system's mkimage, as a user does."""
    linux = board.system
    options = {
        "kernel": linux.kernel,
        "dtb": linux.dtb,
        "initramfs": linux.initramfs,
        "bootargs": f"{linux.bootargs} {releases.ANNOUNCE} lab.release=new",
        "key": releases.private_key_file(key),
        "security-version": 2,
        "out": path,
    }
    assert main(["image", "build", *(f"--{k}={v}" for k, v in options.items())]) == 0
    return path


@contextmanager
def updating(board, image, *options):
    agent = board.agent
    words = [sys.executable, "-m", "cna", "update", image, agent.url, "--json"]
    words += ["--ca", agent.ca, "--cert", agent.cert, "--key", agent.key, *options]
    with subprocess.Popen(
        words,
        env=os.environ | {"PYTHONPATH": str(CHECKOUT / "tools")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as command:
        try:
            yield command
        finally:
            command.kill()


def read_until(command, pattern):
    for line in command.stderr:
        print(line, end="")
        if found := re.search(pattern, line):
            return found
    pytest.fail(f"cna never said {pattern!r}: {command.stdout.read()}")


def outcome_of(command):
    out, err = command.communicate()
    print(err, out)
    return json.loads(out)["devices"][0]


def assert_serves_under_its_rules(board):
    [rule] = board.agent.call("GET", "/v1/firewall")["rules"]
    assert rule.items() >= RULE.items()
    board.peer.ping(board.linux, timeout=120)


def test_an_update_resumes_after_the_cable_is_pulled(device, tmp_path):
    image = build_image(device, tmp_path / "new.fit", releases.OURS)
    carried, under_way = 0, threading.Event()

    def count(frame):
        nonlocal carried
        carried += len(frame)
        if carried > CUT_AFTER_BYTES:
            under_way.set()

    with device.wire.listen(count), updating(device, image, "--timeout=10") as command:
        read_until(command, "uploading")
        assert under_way.wait(300)
        device.set_switch(ENET, "partner-speed", 0)
        read_until(command, "looking again")
        device.set_switch(ENET, "partner-speed", 1000)
        resumed_at = int(read_until(command, r"resuming the upload at byte (\d+)")[1])
        outcome = outcome_of(command)
    size = image.stat().st_size
    assert CUT_AFTER_BYTES // 2 < resumed_at < size - 1
    assert (command.returncode, outcome["ok"]) == (0, True)
    update = outcome["result"]["update"]
    assert (update["state"], update["running_slot"]) == ("running", "b")
    assert (update["minimum_version"], update["slots"]["b"]["size"]) == (2, size)
    assert_serves_under_its_rules(device)

    with updating(device, image) as command:
        again = outcome_of(command)["result"]
    assert again["boot_count"] == outcome["result"]["boot_count"]


# With a store, cna knows the device's keys and refuses the image itself.
@pytest.mark.parametrize("device", [NO_STORE], ids=["no store"], indirect=True)
@pytest.mark.long
def test_the_devices_refusal_is_shown_and_it_boots_what_it_had(device, tmp_path):
    image = build_image(device, tmp_path / "theirs.fit", releases.OTHER)
    with updating(device, image) as command:
        error = outcome_of(command)["error"]
    assert (command.returncode, error["kind"]) == (1, "image_refused")
    assert error["message"].endswith("(wrong_key). Now: running slot a, version 1")
    assert_serves_under_its_rules(device)

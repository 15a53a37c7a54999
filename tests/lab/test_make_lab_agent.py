# SPDX-License-Identifier: BSD-3-Clause
"""`make lab SERVICE=agent`, used by a script that has only board.json and curl."""

import json
import os
import re
import subprocess
from contextlib import closing

import pytest
from outside import DEADLINE, Lab, eventually, is_running, read_frame, read_until
from scapy.layers.inet import IP, TCP
from scapy.layers.l2 import Ether


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with closing(Lab(tmp_path_factory.mktemp("lab"), "SERVICE=agent")) as running:
        yield running


def curl(lab, path, *options):
    agent = lab.board["agent"]
    files = ["--cacert", agent["ca"], "--cert", agent["cert"], "--key", agent["key"]]
    return subprocess.run(
        ["curl", "--fail", *files, *options, agent["url"] + path],
        env={"PATH": os.environ["PATH"]},
        cwd="/",
        capture_output=True,
        timeout=DEADLINE,
    )


def status(lab):
    done = curl(lab, "/v1/status")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_board_json_has_what_curl_needs(lab):
    assert set(lab.board["agent"]) == {"url", "ca", "cert", "key"}
    assert re.fullmatch(r"https://127\.0\.0\.1:\d+", lab.board["agent"]["url"])
    assert status(lab)["address"]["mac"] == lab.board["trusted"]["mac"]


def test_the_forward_is_on_the_wire_and_leaves_host_ip_alone(lab):
    with lab.connect("wire") as wire:
        # It is answered although this client answers no ARP.
        lab.echo(wire)
        status(lab)
        packet = Ether()
        while not (TCP in packet and packet[TCP].flags == "S"):
            packet = Ether(read_frame(wire))
    assert packet[IP].dst == lab.board["trusted"]["ip"]
    assert packet[IP].src != lab.board["host_ip"]


@pytest.mark.long
def test_the_forward_and_the_sockets_outlast_a_reset(lab):
    boots = status(lab)["boot_count"]
    with lab.connect("console") as console:
        assert curl(lab, "/v1/reset", "-X", "POST").returncode == 0
        read_until(console, b"lab: shell ready")
    assert status(lab)["boot_count"] == boots + 1


def test_the_forward_ends_with_the_lab(lab):
    """Keep this one last."""
    lab.make.terminate()
    eventually(lambda: not any(map(is_running, lab.processes)))
    assert curl(lab, "/v1/status").returncode != 0

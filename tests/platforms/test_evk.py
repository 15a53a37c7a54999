# SPDX-License-Identifier: BSD-3-Clause
"""The i.MX8M Plus port and both drivers, on an ENET model that is not ours."""

import random
import re

import pytest
from everyday import (
    EDGE_SIZES,
    assert_echoes_every_size,
    has_valid_checksums,
    linux_echo,
    trusted_traffic,
)

from build.paths import CHECKOUT
from lab.evk import Evk
from lab.traffic import linux_flood, round_trip_file

ISOLATION = (
    "memory",
    "enet",
    "dma",
    "controllers",
    "domains",
    "secrets",
    "clocks",
    "pads",
    "watchdog",
)


@pytest.fixture(scope="module")
def shared_evk(firmware_root):
    with Evk(firmware_root=firmware_root) as board:
        board.wait_ready()
        yield board


@pytest.fixture
def evk(shared_evk):
    yield shared_evk
    assert not shared_evk.kernel_warnings()


def test_self_check_reports_that_isolation_is_absent(evk):
    printed = evk.console.text()
    assert tuple(re.findall(r"CNA: MISSING (\w+):", printed)) == ISOLATION
    assert "CNA: NOT PROTECTED" in printed
    assert "locked down" not in printed
    # And it is right: root reads the firmware's first instruction.
    assert int(evk.run(f"devmem {evk.config.secure_base:#x}").output, 16)


@pytest.mark.parametrize("world", ["linux", "trusted"])
def test_each_world_answers_arp_and_ping(evk, world):
    endpoint = getattr(evk, world)
    assert evk.peer.arp(endpoint.ip, attempts=1) == endpoint.mac
    for size in EDGE_SIZES:
        assert has_valid_checksums(evk.peer.ping(endpoint, size, attempts=1)), size


def test_each_world_echoes_udp_of_every_size(evk):
    assert_echoes_every_size(evk, evk.trusted, evk.echo_port)
    with linux_echo(evk, port=7000):
        assert_echoes_every_size(evk, evk.linux, 7000)
        for size in EDGE_SIZES:
            reply = evk.peer.echo(evk.linux, b"\xa5" * size, port=7000, attempts=1)
            assert has_valid_checksums(reply), size


def test_a_file_crosses_tcp_while_the_service_loses_nothing(evk):
    content = random.Random(1).randbytes(1 << 20)
    with trusted_traffic(evk):
        assert round_trip_file(evk, content) == content


def test_service_answers_through_a_flood_from_linux(evk):
    with linux_flood(evk):
        for _ in range(10):
            evk.peer.echo()


def test_service_answers_while_the_driver_is_unloaded(evk):
    evk.run("ip link set eth0 down && rmmod fec")
    evk.peer.echo(attempts=1)
    evk.run("lab-network up")
    evk.assert_linux_answers()


def test_service_outlasts_a_panic(evk):
    evk.crash()
    # More frames for Linux than any ring holds.
    evk.wire.send(*[evk.peer.udp(evk.linux, 9, b"nobody reads this")] * 2000)
    evk.peer.echo()
    assert_echoes_every_size(evk, evk.trusted, evk.echo_port)
    evk.reboot()


def test_a_sandboxed_service_outlasts_a_panic(firmware_root):
    with Evk(firmware_root=firmware_root, service=CHECKOUT / "apps/echo") as board:
        board.wait_ready()
        board.crash()
        board.peer.echo(attempts=1)

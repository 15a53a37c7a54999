# SPDX-License-Identifier: BSD-3-Clause
"""pktgen under the sanitizers, against itself and our own sockets on loopback."""

import json
import random
import socket
import struct
import subprocess
from contextlib import ExitStack

import pytest

from build import pktgen

DEADLINE = 30
FOREVER = 1000
ANY_PORT = "127.0.0.1:0"
HEADER = struct.Struct(">4sIQ")
START = struct.Struct(">4sIII")
REPORT = struct.Struct(">4s5Q")


class Run:
    def __init__(self, process):
        self.process = process

    def address(self):
        host, port = self.process.stderr.readline().split()[-1].split(":")
        return host, int(port)

    def wait(self, status=0):
        self.output, self.errors = self.process.communicate(timeout=DEADLINE)
        assert self.process.returncode == status, self.errors
        assert "Sanitizer" not in self.errors
        return self

    def report(self, status=0):
        return json.loads(self.wait(status).output)


@pytest.fixture(scope="module")
def program():
    return pktgen.build_host("-fsanitize=address,undefined", "-fno-sanitize-recover")


@pytest.fixture
def start(program):
    def run(line):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = subprocess.Popen([program, *line.split()], text=True, **pipes)
        stack.enter_context(process)
        stack.callback(process.kill)
        return Run(process)

    with ExitStack() as stack:
        yield run


@pytest.fixture
def peer():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        udp.settimeout(DEADLINE)
        yield udp


@pytest.fixture
def to(peer):
    return f"--to 127.0.0.1:{peer.getsockname()[1]}"


def data(number, size=16):
    return HEADER.pack(b"CNd1", number, 0).ljust(size, b"\0")


def verdict(report):
    return report["lost"], report["reordered"], report["duplicates"]


def receive(start, peer, numbers):
    receiver = start(f"receive --bind {ANY_PORT} --count {len(numbers)} --json")
    address = receiver.address()
    for number in numbers:
        peer.sendto(data(number), address)
    return receiver.report()


@pytest.mark.parametrize("size", [16, 1472, 9000])
def test_send_numbers_its_datagrams_across_batches(start, peer, to, size):
    sender = start(f"send {to} --count 7 --batch 3 --size {size} --json")
    payloads = [peer.recv(65536) for _ in range(7)]
    assert [HEADER.unpack_from(p)[:2] for p in payloads] == [
        (b"CNd1", number) for number in range(7)
    ]
    assert {len(payload) for payload in payloads} == {size}
    report = sender.report()
    assert (report["version"], report["packets"], report["bytes"]) == (1, 7, 7 * size)


@pytest.mark.parametrize(
    ("size", "on_wire"),
    [(16, 84), (19, 85), (1472, 1538), (1473, 1538 + 84), (65507, 44 * 1538 + 453)],
)
def test_the_wire_rate_counts_framing_padding_and_fragments(start, to, size, on_wire):
    report = start(f"send {to} --count 1 --size {size} --json").report()
    assert report["payload_mbps"] == pytest.approx(report["pps"] * size * 8e-6, 1e-3)
    assert report["wire_mbps"] == pytest.approx(report["pps"] * on_wire * 8e-6, 1e-3)


@pytest.mark.parametrize("rate", ["--rate 100", "--mbps 0.08"])
def test_no_datagram_leaves_before_it_is_due(start, to, rate):
    report = start(f"send {to} --count 6 --size 100 {rate} --json").report()
    assert report["seconds"] >= 0.0499


def test_duration_ends_a_run_that_is_waiting(start, to):
    assert (
        start(f"send {to} --rate 0.001 --duration 0.2 --json").report()["packets"] < 2
    )
    report = start(f"receive --bind {ANY_PORT} --duration 0.01 --json").report()
    assert (report["packets"], report["pps"]) == (0, None)


def test_a_signal_ends_a_run_with_its_report(start):
    echo = start(f"echo --bind {ANY_PORT} --duration {FOREVER} --json")
    echo.address()
    echo.process.terminate()
    assert echo.report()["mode"] == "echo"


def test_send_goes_on_when_the_port_refuses(start, peer, to):
    # Connected to itself, our socket keeps its port but takes nobody's datagrams.
    peer.connect(peer.getsockname())
    assert start(f"send {to} --count 50 --batch 1 --json").report()["packets"] == 50


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([0, 1, 2, 3], (0, 0, 0)),
        ([0, 1, 4, 5], (2, 0, 0)),
        ([0, 2, 1, 3], (0, 1, 0)),
        ([5, 3], (1, 1, 0)),
        ([0, 1, 1, 0], (0, 0, 2)),
        ([2**32 - 2, 2**32 - 1, 1], (1, 0, 0)),
        ([0, 65537, 65536], (65535, 1, 0)),
        ([0, 40000, 65537, 65536], (65534, 1, 0)),
    ],
)
def test_receive_tells_loss_reordering_and_copies_apart(start, peer, numbers, expected):
    assert verdict(receive(start, peer, numbers)) == expected


@pytest.mark.parametrize("seed", range(5))
def test_receive_agrees_with_a_plain_model(start, peer, seed):
    generator = random.Random(seed)
    numbers = [100 + i + generator.randint(-4, 4) for i in range(150)]
    firsts = list(dict.fromkeys(numbers))
    lost = max(numbers) - min(numbers) + 1 - len(firsts)
    late = sum(number < max(firsts[: i + 1]) for i, number in enumerate(firsts))
    copies = len(numbers) - len(firsts)
    assert verdict(receive(start, peer, numbers)) == (lost, late, copies)


def test_receive_ignores_foreign_datagrams_and_stops_when_idle(start, peer):
    receiver = start(f"receive --bind {ANY_PORT} --count 9 --idle 0.05 --json")
    address = receiver.address()
    for payload in (b"", data(0)[:15], b"x" * 65507, data(0, 100)):
        peer.sendto(payload, address)
    report = receiver.report()
    assert (report["foreign"], report["packets"], report["bytes"]) == (3, 1, 100)


def test_echo_returns_any_payload_unchanged(start, peer):
    payloads = [random.Random(size).randbytes(size) for size in (9, 0, 65507, 1472)]
    echo = start(f"echo --bind {ANY_PORT} --count 4 --json")
    address = echo.address()
    for payload in payloads:
        peer.sendto(payload, address)
    assert [peer.recv(65536) for _ in payloads] == payloads
    assert echo.report()["packets"] == 4


def test_rtt_times_pktgens_own_echo(start):
    port = start(f"echo --bind {ANY_PORT} --count 2000").address()[1]
    line = f"rtt --to 127.0.0.1:{port} --count 2000 --timeout {DEADLINE} --json"
    report = start(line).report()
    times = [report[f"rtt_{name}_us"] for name in ("min", "p50", "p90", "p99", "max")]
    assert (report["packets"], report["lost"]) == (2000, 0)
    assert 0 < times[0] < times[-1]
    assert times == sorted(times)


def test_rtt_takes_only_the_awaited_echo_and_ranks_the_times(start, peer, to):
    rtt = start(f"rtt {to} --count 2 --timeout {DEADLINE} --json")
    first, client = peer.recvfrom(65536)
    assert first.startswith(b"CNp1")
    peer.sendto(first, client)
    second = peer.recv(65536)
    for answer in (first, second[:-1], second[:-1] + b"x", second):
        peer.sendto(answer, client)
    report = rtt.report()
    assert (report["packets"], report["unexpected"]) == (2, 3)
    assert report["rtt_p50_us"] == report["rtt_min_us"]
    assert report["rtt_p90_us"] == report["rtt_p99_us"] == report["rtt_max_us"]


def test_rtt_fails_when_nothing_answers(start, to):
    rtt = start(f"rtt {to} --count 3 --timeout 0.01 --json")
    report = rtt.report(status=1)
    assert (report["lost"], report["rtt_p50_us"]) == (3, None)
    assert "no request was answered" in rtt.errors


def test_source_is_started_and_received(start, peer, to):
    source = start(f"source {to} --count 3 --size 64 --rate 500 --timeout 30 --json")
    request, client = peer.recvfrom(65536)
    assert START.unpack(request) == (b"CNs1", 3, 64, 2_000_000)
    for number in (0, 2, 1):
        peer.sendto(data(number, 64), client)
    assert verdict(source.report()) == (0, 1, 0)


@pytest.mark.parametrize(("rate", "count"), [("--rate 10", 1001), ("", 8127439)])
def test_a_duration_gives_the_source_a_count_too(start, peer, to, rate, count):
    start(f"source {to} --duration 100 {rate}")
    assert START.unpack(peer.recv(65536))[1] == count


def test_a_source_that_is_left_early_is_stopped(start, peer, to):
    source = start(f"source {to} --count 1e9 --timeout {FOREVER}")
    assert START.unpack(peer.recv(65536))[1] == 10**9
    source.process.terminate()
    assert START.unpack(peer.recv(65536))[:2] == (b"CNs1", 0)


def test_a_silent_source_has_lost_all_and_fails(start, to):
    source = start(f"source {to} --count 5 --timeout 0.01 --json")
    assert source.report(status=1)["lost"] == 5
    assert "echo.benchmark" in source.errors


def test_sink_turns_the_services_counts_into_rates(start, peer, to):
    sink = start(f"sink {to} --timeout {DEADLINE} --json")
    query, client = peer.recvfrom(65536)
    assert REPORT.unpack(query)[0] == b"CNq1"
    peer.sendto(REPORT.pack(b"CNr1", 1001, 1001 * 1472, 1005, 2, 12304), client)
    report = sink.report()
    assert (report["packets"], report["lost"], report["reordered"]) == (1001, 4, 2)
    assert report["wire_mbps"] == pytest.approx(1000)
    assert report["payload_mbps"] == pytest.approx(957.09, abs=0.01)


def test_sink_says_so_when_the_service_only_echoes(start, peer, to):
    sink = start(f"sink {to} --timeout {DEADLINE}")
    peer.sendto(*peer.recvfrom(65536))
    assert "echo.benchmark" in sink.wait(status=1).errors


def test_text_says_which_bytes_each_rate_counts(start, to):
    lines = start(f"send {to} --count 1").wait().output.splitlines()
    meanings = {line.split()[0]: line for line in lines}
    assert "UDP payload" in meanings["payload_mbps"]
    assert "preamble" in meanings["wire_mbps"]


def test_a_port_in_use_is_an_error(start, to):
    address = to.split()[1]
    errors = start(f"echo --bind {address} --count 1").wait(status=1).errors
    assert f"cannot bind to {address}" in errors


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "no mode"),
        ("flood", "unknown mode 'flood'"),
        ("send --count 1", "send needs --to"),
        ("receive --count 1", "receive needs --bind"),
        ("send {to}", "needs --count or --duration"),
        ("source {to}", "source needs --count or --duration"),
        ("send --to 127.0.0.1 --count 1", "address and a port"),
        ("send --to 127.0.0.1:65536 --count 1", "address and a port"),
        ("send --to 127.0.0.1:-1 --count 1", "address and a port"),
        ("send --to 127.0.0.1.127.0.0.1:0 --count 1", "address and a port"),
        ("send --to 127.0.0.1:0 --count 1", "cannot be port 0"),
        ("send {to} --count 0", "--count takes a number from 1"),
        ("send {to} --count 1.5", "whole number"),
        ("send {to} --count 1x", "not '1x'"),
        ("send {to} --count", "--count needs a value"),
        ("send {to} --duration nan", "--duration takes"),
        ("send {to} --count 1 --size 15", "from 16 to 65507"),
        ("send {to} --count 1 --size 65508", "from 16 to 65507"),
        ("send {to} --count 1 --batch 257", "from 1 to 256"),
        ("send {to} --count 1 --rate -1", "--rate takes"),
        ("send {to} --count 1 --rate 1 --mbps 1", "not both"),
        ("send {to} --count 1 --idle 1", "send takes no --idle"),
        ("send {to} --count 1 --fast", "unknown option '--fast'"),
        ("send {to} --count 1 more", "unexpected argument 'more'"),
        ("source {to} --count 1 --size 1473", "at most 1472"),
        ("source {to} --count 5e9", "at most 4294967295"),
        ("source {to} --count 1 --rate 0.1", "at least 0.24"),
    ],
)
def test_bad_arguments_get_a_clear_error(start, to, line, message):
    assert message in start(line.format(to=to)).wait(status=2).errors

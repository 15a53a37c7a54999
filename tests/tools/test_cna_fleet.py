# SPDX-License-Identifier: BSD-3-Clause
"""The commands that talk to devices, against servers on loopback."""

import json
import os
import signal
import socket
import ssl
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from loopback_agent import LoopbackAgent, answer, server_context

from cna import pki
from cna.fleet.devices import parse_device, read_devices

OFF = {"enabled": False, "reason": None, "expires_in_seconds": None}
STATUS = {
    "version": 1,
    "versions": {"firmware": "0.1.0"},
    "uptime_seconds": 93784,
    "development_key": False,
    "protected": True,
    "protections": {"memory": True, "dma": True},
    "link": {"up": True, "mbps": 1000, "full_duplex": True},
    "quarantine": OFF,
    "firewall": {"rules": 3},
    "linux": {"last_frame_seconds_ago": 61.25},
    "service": {"restarts": 0},
}
ACCEPT_ALL = {"version": 1, "default": {"in": "accept", "out": "accept"}, "rules": []}
HOSTILE = "a\x1b[2J\r\n\x07\x7f\x9b\u202e\ud800z"


@pytest.fixture
def agent(operator, tmp_path):
    """Starts servers."""
    pki.create_ca(tmp_path / "other-ca")
    started = []

    def start(reply=None, issuer="ca", operators="ca", names=("127.0.0.1",)):
        folder = tmp_path / f"device-{len(started)}"
        tls = server_context(folder, tmp_path / issuer, tmp_path / operators, names)
        started.append(LoopbackAgent(tls, answer(STATUS) if reply is None else reply))
        return started[-1]

    yield start
    for server in started:
        server.stop()


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def error_of(cna, *arguments):
    run = cna(*arguments, "--json")
    report = json.loads(run.out)
    assert (run.status, report["ok"], report["version"]) == (1, False, 1)
    [device] = report["devices"]
    return device["error"]


def cells(line):
    return [cell.strip() for cell in line.split("  ") if cell]


def echo(asked):
    yield answer(asked.body)


def test_status_is_a_table_with_a_row_for_each_device(cna, agent):
    troubled = STATUS | {
        "development_key": True,
        "protected": False,
        "protections": {"memory": True, "dma": False},
        "quarantine": OFF | {"enabled": True, "reason": "after_reset"},
        "linux": {"last_frame_seconds_ago": None},
        "firewall": {"rules": 0, "rules_lost": True},
        "service": {"restarts": 2},
    }
    first, second = agent(), agent(answer(troubled))
    run = cna("status", first.address, f"https://{second.address}/")
    assert (run.status, run.err) == (0, "")
    assert first.asked == [("GET", "/v1/status", None)]
    _, healthy, ailing = map(cells, run.out.splitlines())
    assert healthy[:4] == [first.address, "0.1.0", "1d2h", "1000 full"]
    assert healthy[4:] == ["off", "3", "1m1s ago", "none"]
    assert ailing[4:7] == ["on, after reset", "0", "never"]
    assert (
        ailing[7]
        == "UNPROTECTED: dma; development key; rules lost in a reset; 2 restarts"
    )


def test_status_says_how_to_start_a_linux_that_is_off(cna, agent):
    def warnings(powered_off):
        linux = STATUS["linux"] | {"powered_off": powered_off}
        device = agent(answer(STATUS | {"linux": linux}))
        return cells(cna("status", device.address).out.splitlines()[1])[-1]

    assert warnings(True) == "Linux is powered off (`cna reset` starts it)"
    assert warnings(False) == "none"


def test_json_holds_the_whole_answer(cna, agent):
    device = agent()
    assert json.loads(cna("status", "--json", device.address).out) == {
        "version": 1,
        "ok": True,
        "devices": [{"device": device.address, "ok": True, "result": STATUS}],
    }


@pytest.mark.parametrize(
    ("words", "body", "shown"),
    [
        (["quarantine"], {"enabled": True}, "on"),
        (
            ["quarantine", "--for", "1h30m"],
            {"enabled": True, "expires_in_seconds": 5400},
            "on, 1h30m left",
        ),
        (["release"], {"enabled": False}, "off"),
    ],
)
def test_quarantine_and_release(cna, agent, words, body, shown):
    device = agent(echo)
    run = cna(*words, device.address)
    assert device.asked == [("PUT", "/v1/quarantine", body)]
    assert (run.status, cells(run.out.splitlines()[1])) == (0, [device.address, shown])


def test_a_success_that_shows_another_state_is_a_failure(cna, agent):
    error = error_of(cna, "quarantine", agent(answer(OFF)).address)
    assert "the quarantine is off" in error["message"]
    Path("rules").write_text("drop in udp")
    error = error_of(cna, "firewall", "set", "rules", agent(answer(ACCEPT_ALL)).address)
    assert "other rules" in error["message"]


def test_a_device_named_twice_is_reset_once(cna, agent):
    device = agent(answer(b"", 202))
    Path("fleet").write_text(f"https://{device.address}\n")
    assert cna("reset", device.address, "--devices=fleet", device.address).status == 0
    assert device.asked == [("POST", "/v1/reset", None)]


def test_firewall_set_and_clear(cna, agent):
    device = agent(echo)
    Path("rules").write_text("default in drop\naccept in tcp to port 22\n")
    run = cna("firewall", "set", "rules", "--jobs", "1", device.address)
    assert cells(run.out.splitlines()[1]) == [device.address, "1", "drop", "accept"]
    assert cna("firewall", "clear", device.address).status == 0
    checked = json.loads(cna("firewall", "check", "rules", "--json").out)
    assert device.asked == [
        ("PUT", "/v1/firewall", checked),
        ("PUT", "/v1/firewall", ACCEPT_ALL),
    ]


def test_firewall_show_prints_a_rule_file_with_counters(cna, agent):
    rule = {"direction": "out", "action": "drop", "protocol": 17}
    counters = {"counters": {"packets": 7, "bytes": 420, "dropped": 6}}
    device = agent(answer(ACCEPT_ALL | {"rules": [rule | counters]}))
    shown = cna("firewall", "show", device.address).out
    assert shown.endswith("\ndrop out udp  # 7 packets, 420 bytes, 6 dropped\n")
    Path("rules").write_text(shown)
    checked = json.loads(cna("firewall", "check", "rules", "--json").out)
    assert checked == ACCEPT_ALL | {"rules": [rule]}


@pytest.mark.parametrize(
    "odd",
    [{"vlan": 5}, {"action": HOSTILE}, {"source": HOSTILE}, {"source_ports": [1]}],
    ids=lambda odd: next(iter(odd)),
)
def test_a_rule_is_never_shown_in_part(cna, agent, odd):
    rules = [{"direction": "in", "action": "drop"} | odd]
    device = agent(answer(ACCEPT_ALL | {"rules": rules}))
    assert "rule 1: " in error_of(cna, "firewall", "show", device.address)["message"]


def test_one_failure_fails_the_command_but_not_the_others(cna, agent, closed_port):
    device = agent(echo)
    run = cna("quarantine", closed_port, device.address)
    assert run.status == 1
    rows = [cells(line) for line in run.out.splitlines()[1:]]
    assert rows == [[closed_port, "FAILED"], [device.address, "on"]]
    assert run.err.startswith(f"{closed_port}: cannot connect to 127.0.0.1 port ")
    assert run.err.endswith("Connection refused\n1 of 2 devices failed.\n")


def test_devices_are_asked_at_once_but_no_more_than_jobs(cna, agent):
    together = threading.Barrier(3, timeout=20)
    inside, counts = [], []

    def reply(asked):
        inside.append(asked)
        counts.append(len(inside))
        together.wait()
        inside.pop()
        yield answer(STATUS)

    names = [f"gw-{number}" for number in range(9)]
    device = agent(reply, names=names)
    run = cna("status", "--jobs=3", *(f"{name}={device.address}" for name in names))
    assert (run.status, max(counts)) == (0, 3)
    assert [line.split("=")[0] for line in run.out.splitlines()[1:]] == names


def test_an_interrupt_starts_no_more_and_still_reports(agent):
    asked, resume = threading.Event(), threading.Event()

    def reply(_):
        asked.set()
        resume.wait(60)
        yield answer(b"", 202)

    first, second = agent(reply), agent()
    words = ["reset", "--jobs=1", "--json", first.address, second.address]
    with subprocess.Popen(
        [sys.executable, "-m", "cna", *words],
        env=os.environ | {"PYTHONPATH": str(Path(pki.__file__).parents[1])},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A shell has its background jobs ignore it.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as command:
        assert asked.wait(60)
        command.send_signal(signal.SIGINT)
        assert command.stderr.readline().startswith(b"Interrupted")
        resume.set()
        done, skipped = json.load(command.stdout)["devices"]
    assert (done["ok"], skipped["error"]["kind"]) == (True, "not_tried")
    assert (command.returncode, second.connections) == (1, 0)


def test_a_device_is_reached_by_address_and_verified_by_name(cna, agent):
    device = agent(names=["gw-1.example"])
    assert cna("status", f"GW-1.example={device.address}").status == 0
    error = error_of(cna, "status", device.address)
    assert error["kind"] == "name_mismatch"
    assert "NAME=ADDRESS" in error["message"]
    assert error_of(cna, "reset", f"gw-2={device.address}")["kind"] == "name_mismatch"
    assert len(device.asked) == 1


def test_another_cas_device_is_told_nothing(cna, agent, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "other-ca/ca.pem")
    device = agent(issuer="other-ca")
    error = error_of(cna, "reset", device.address)
    assert (error["kind"], error["may_have_acted"]) == ("wrong_ca", False)
    assert device.asked == []


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_refused_certificate_is_named(cna, agent, version):
    device = agent(operators="other-ca")
    device.tls.maximum_version = version
    error = error_of(cna, "quarantine", device.address)
    assert (error["kind"], error["may_have_acted"]) == ("certificate_refused", False)


def test_the_agents_reason_is_passed_on(cna, agent):
    device = agent(answer({"error": "rule 2: no such family"}, 400))
    assert error_of(cna, "firewall", "clear", device.address) == {
        "kind": "rejected",
        "message": "HTTP 400: rule 2: no such family",
        "http_status": 400,
        "may_have_acted": False,
    }


def test_an_error_of_the_agents_own_leaves_the_result_open(cna, agent):
    error = error_of(cna, "quarantine", agent(answer(b"", 503)).address)
    assert (error["http_status"], error["may_have_acted"]) == (503, True)


def test_a_lost_answer_leaves_the_result_open(cna, agent):
    device = agent(lambda _: [])
    assert "(it may still have acted)" in cna("reset", device.address).err
    error = error_of(cna, "status", device.address)
    assert (error["kind"], error["may_have_acted"]) == ("closed", False)


def test_a_server_without_tls_is_named(cna, agent):
    device = agent(b"SSH-2.0-Something\r\n")
    device.tls = None
    assert error_of(cna, "status", device.address)["kind"] == "tls"


def test_a_trickle_does_not_outlast_the_deadline(cna, agent):
    def trickle(_):
        yield b"HTTP/1.1 200 OK\r\nX: "
        while not device.stopping.wait(0.05):
            yield b"x"

    device = agent(trickle)
    assert error_of(cna, "status", device.address, "--timeout=2")["kind"] == "timeout"


def test_the_deadline_covers_the_handshake(cna, agent):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        assert error_of(cna, "status", address, "--timeout=2")["kind"] == "timeout"


def test_the_deadline_covers_the_resolver(cna, agent, monkeypatch):
    over = threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: over.wait() and [])
    error = error_of(cna, "status", "gw-1.invalid", "--timeout=0.1")
    over.set()
    assert error["kind"] == "unreachable"
    assert "cannot look up gw-1.invalid" in error["message"]


def endless(head, part):
    def reply(_):
        yield head
        while True:
            yield part * 1000

    return reply


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (b"hello\r\n\r\n", "not valid HTTP"),
        (answer(STATUS)[:-5], "cut short"),
        (answer(b"<html>"), "not JSON"),
        (answer(b"[" * 50000), "not JSON"),
        (answer([]), "not a JSON object"),
        (answer(b'{"a":' * 20 + b"1" + b"}" * 20), "nested too deeply"),
        (answer(STATUS | {"uptime_seconds": float("nan")}), "out of range"),
        (answer(STATUS | {"uptime_seconds": 10**400}), "out of range"),
        (answer(STATUS | {"version": 2}), "it is version 2"),
        (answer(STATUS | {"link": 5}), "link.up is missing"),
        (answer(STATUS | {"protected": "no"}), "protected has the wrong type"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 99999999999999\r\n\r\n", "over 256 KiB"),
        (endless(b"HTTP/1.1 200 OK\r\n\r\n", b" "), "over 256 KiB"),
        (endless(b"", b"HTTP/1.1 100 Continue\r\n\r\n"), "over 256 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_answer_is_explained(cna, agent, reply, reason):
    error = error_of(cna, "status", agent(reply).address)
    assert error["kind"] == "bad_answer"
    assert reason in error["message"]


def test_no_redirect_is_followed_and_no_proxy_used(cna, agent, monkeypatch):
    other = agent()
    for name in ("https_proxy", "HTTPS_PROXY", "all_proxy"):
        monkeypatch.setenv(name, f"http://{other.address}")
    monkeypatch.setenv("no_proxy", "")
    device = agent(
        f"HTTP/1.1 307 X\r\nLocation: https://{other.address}\r\n\r\n".encode()
    )
    assert "redirect" in error_of(cna, "reset", device.address)["message"]
    assert (len(device.asked), other.connections) == (1, 0)


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_a_devices_text_holds_no_control_characters(cna, agent, form):
    status = STATUS | {
        "versions": {"firmware": HOSTILE},
        "protected": False,
        "protections": {HOSTILE: False},
        "quarantine": {"enabled": True, "reason": HOSTILE},
    }
    devices = agent(answer(status)), agent(answer({"error": HOSTILE * 500}, 400))
    run = cna("status", *form, *(device.address for device in devices))
    assert all(" " <= letter <= "~" for letter in (run.out + run.err).replace("\n", ""))
    assert "[2J" in run.out
    if not form:
        assert (run.out.count("\n"), run.err.count("\n")) == (3, 2)
        assert len(run.err) < 500


def test_board_json_gives_the_device_and_outranks_the_environment(
    cna, agent, monkeypatch
):
    device = agent()
    files = {name: os.environ[f"CNA_{name.upper()}"] for name in ("ca", "cert", "key")}
    board = {"agent": {"url": f"https://{device.address}", **files}}
    Path("board.json").write_text(json.dumps(board))
    monkeypatch.setenv("CNA_CA", "other-ca/ca.pem")
    assert cna("status", "--board", "board.json").status == 0
    flagged = error_of(cna, "status", "--board=board.json", "--ca=other-ca/ca.pem")
    assert flagged["kind"] == "wrong_ca"
    Path("board.json").write_text("{}")
    assert "SERVICE=agent" in cna("status", "--board", "board.json").err


def test_a_key_may_have_a_passphrase(cna, agent, monkeypatch):
    pki.issue_operator(Path("ca"), "bob", Path(), passphrase=b"open sesame")
    words = ["status", "--cert=bob.pem", "--key=bob.key", agent().address]
    assert "Set CNA_KEY_PASSPHRASE" in cna(*words).err
    monkeypatch.setenv("CNA_KEY_PASSPHRASE", "open barley")
    assert cna(*words).err == "bob.key: wrong passphrase\n"
    monkeypatch.setenv("CNA_KEY_PASSPHRASE", "open sesame")
    assert cna(*words).status == 0


@pytest.mark.parametrize(
    ("words", "status", "reason"),
    [
        (["--ca=absent"], 1, "absent: cannot be read"),
        (["--ca=alice.key"], 1, "alice.key: is not a PEM certificate"),
        (["--cert=alice.key"], 1, "alice.key: is not a PEM certificate"),
        (["--cert=device-0/d.pem"], 1, "is not an operator's certificate"),
        (["--key=alice.pem"], 1, "alice.pem: is not a PEM private key"),
        (["--key=ca/ca.key"], 1, "ca.key: is not the key of"),
        (["--devices=alice.pem"], 1, "alice.pem:1: "),
        (["ca/ca.pem"], 1, "For a list, use --devices"),
        (["--for=10"], 2, "not a duration like"),
        (["--for=0s"], 2, "from 1s to"),
        (["--for=400d"], 2, "from 1s to 365d"),
        (["--jobs=0"], 2, "from 1 to"),
        (["--timeout=nan"], 2, "above 0"),
        (["--fro", "10m"], 2, "unrecognized arguments"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_bad_input_stops_before_any_device_is_asked(cna, agent, words, status, reason):
    device = agent()
    run = cna("quarantine", device.address, *words)
    assert (run.status, run.out, device.connections) == (status, "", 0)
    assert reason in run.err


def test_what_is_missing_is_named(cna, closed_port):
    assert "Name a device" in cna("status").err
    assert cna("status", closed_port).err.count("or set CNA_") == 3


@pytest.mark.parametrize(
    ("text", "name", "host", "port"),
    [
        ("GW-1.Example.", "gw-1.example", "gw-1.example", 443),
        ("https://192.0.2.2:8443/", "192.0.2.2", "192.0.2.2", 8443),
        ("gw-1 = 192.0.2.2", "gw-1", "192.0.2.2", 443),
        ("gw-1=[2001:db8::1]:1", "gw-1", "2001:db8::1", 1),
    ],
)
def test_spellings_of_a_device(text, name, host, port):
    device = parse_device(text)
    assert (device.name, device.host, device.port) == (name, host, port)
    assert parse_device(device.label) == device


@pytest.mark.parametrize(
    "text",
    [
        *("", "=a", "a=", "a b", "a,b", "a:0", "a:65536", "a/v1", "me@a", "http://a"),
        *("192.0.2", "192.0.2.010", "192.0.2.256", "0xc0000202", "192.0.2.0/24"),
        "a\r\nHost: b",
    ],
)
def test_what_is_not_one_device_is_refused(text):
    with pytest.raises(ValueError, match=r"device|address|port|https"):
        parse_device(text)


def test_a_list_is_read_as_editors_save_it(tmp_path):
    path = tmp_path / "fleet"
    path.write_text("# Süd\r\n\r\n\tGW-1  # hall\r\ngw-2 = 192.0.2.2", "utf-16")
    assert [each.label for each in read_devices(path)] == ["gw-1", "gw-2=192.0.2.2"]


def test_a_list_reports_every_bad_line_and_may_not_be_empty(cna):
    Path("fleet").write_text("gw-1 192.0.2.2\n\ngw-2\ngw-3:0\n")
    lines = cna("status", "--devices=fleet").err.splitlines()
    assert [line.split(" ")[0] for line in lines] == ["fleet:1:", "fleet:4:"]
    Path("fleet").write_text("# none\n")
    assert cna("status", "--devices=fleet").err == "fleet: lists no devices\n"


def test_a_change_says_whether_it_is_stored(cna, agent):
    states = [{"stored": True}, {"stored": False}, {}]
    kept, unkept, released = (agent(answer(OFF | each)) for each in states)
    run = cna("release", kept.address, unkept.address, released.address)
    assert run.status == 0
    assert list(map(cells, run.out.splitlines())) == [
        ["DEVICE", "QUARANTINE", "STORED"],
        [kept.address, "off", "yes"],
        [unkept.address, "off", "no"],
        [released.address, "off"],
    ]
    [warning] = run.err.splitlines()
    assert warning.startswith(f"{unkept.address}: warning:")
    assert "`cna store`" in warning


def test_a_refusal_for_a_role_shows_the_devices_reason(cna, agent):
    reason = "this needs the role operator, and yours is viewer"
    run = cna("quarantine", agent(answer({"error": reason}, 403)).address)
    assert (run.status, run.err.endswith(f"HTTP 403: {reason}\n")) == (1, True)

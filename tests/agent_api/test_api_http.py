# SPDX-License-Identifier: BSD-3-Clause
"""Framing, limits and the life of a connection."""

import json
import socket
import subprocess

import pytest
from host_agent import (
    BODY_MAX,
    HEADERS_MAX,
    LINE_MAX,
    largest_rules,
    load_largest_rules,
    message,
    parse,
)

STATUS = message("GET", "/v1/status")
ENABLE = b'{"enabled":true}'
PUT = b"PUT /v1/quarantine HTTP/1.1\r\nHost: device\r\n"
CHUNKED = PUT + b"Transfer-Encoding: chunked\r\n\r\n"

MALFORMED = [
    (b"GET\r\n", "request line"),
    (b"GET /v1/status\r\n", "request line"),
    (b" /v1/status HTTP/1.1\r\n", "request line"),
    (b"GET  /v1/status HTTP/1.1\r\n", "request line"),
    (b"G(T /v1/status HTTP/1.1\r\n", "request line"),
    (b"GET /v1/my status HTTP/1.1\r\n", "request line"),
    (b"GET /v1/status http/1.1\r\n", "request line"),
    (b"GET /v1/status HTTP/1.1 \r\n", "version"),
    (b"GET /v1/status HTTP/1.x\r\n", "version"),
    (b"PRI * HTTP/2.0\r\n", "version"),
    (b"GET v1/status HTTP/1.1\r\n", "slash"),
    (b"GET https:/v1/status HTTP/1.1\r\n", "slash"),
    (b"GET  HTTP/1.1\r\n", "slash"),
    (b"\x16", "control character"),
    (b"GET /v1/status\0", "control character"),
    (b"GET /v1/status HTTP/1.1\r\n\r\n", "Host"),
    (PUT + b"host: other\r\n", "Host"),
    (PUT + b"A: b\x7f", "control character"),
    (PUT + b"A: b\rc", "CR"),
    (PUT + b"no colon\r\n", "Name: value"),
    (PUT + b": no name\r\n", "Name: value"),
    (PUT + b"N\xe4me: b\r\n", "Name: value"),
    (PUT + b"Content-Length : 16\r\n", "Name: value"),
    (PUT + b"A: b\r\n folded: c\r\n", "one line"),
    *(
        (PUT + b"Content-Length: %s\r\n" % length, "decimal")
        for length in (b"", b"-1", b"+1", b"0x10", b"1 6", b"16, 16", b"1e1")
    ),
    (PUT + b"Content-Length: 16\r\nContent-Length: 17\r\n", "disagree"),
    (PUT + b"Content-Length: 0\r\nTransfer-Encoding: chunked\r\n\r\n", "exclude"),
    (PUT + b"Transfer-Encoding: chunked\r\nContent-Length: 5\r\n\r\n", "exclude"),
    (PUT + b"Transfer-Encoding: gzip, chunked\r\n", "only be chunked"),
    (PUT + b"Transfer-Encoding: chunked\r\n" * 2, "once"),
    (b"PUT /v1/firewall HTTP/1.0\r\nTransfer-Encoding: chunked\r\n", "HTTP/1.1"),
    (CHUNKED + b"\r\n", "hexadecimal"),
    (CHUNKED + b"0x10\r\n", "hexadecimal"),
    (CHUNKED + b"10\n", "CRLF"),
    (CHUNKED + b"10\r\n" + ENABLE + b"\n", "CRLF"),
    (CHUNKED + b"f\r\n" + ENABLE, "longer than its size"),
    (CHUNKED + b"1;" + b"x" * LINE_MAX, "size line exceeds 1024"),
    (CHUNKED + b"10\r\n" + ENABLE + b"\r\n0\r\nno colon\r\n", "Name: value"),
]


@pytest.mark.parametrize(("data", "reason"), MALFORMED, ids=range(len(MALFORMED)))
def test_a_malformed_request_is_told_why_at_once(agent, data, reason):
    connection = agent.connect()
    answer = connection.ask(data)
    assert reason in answer.refusal()
    assert answer.headers["Connection"] == "close"
    assert connection.state == "finished"
    assert connection.talk(STATUS) == b""
    assert agent.changes == 0


@pytest.mark.parametrize(
    "data",
    [
        b"\r\n" + STATUS,
        STATUS.replace(b"\r\n", b"\n"),
        b"GET /v1/status HTTP/1.1\r\nhOsT:\tdevice \r\nEmpty:\r\nA: \xff\r\n\r\n",
        message("GET", "/v1/status?_=1&next=/metrics"),
        message("GET", "HTTPS://device:443/v1/status?a"),
        message("GET", "/v1/status", b"ignored", "Content-Length: 007"),
        message("GET", "/v1/status", None, "Expect: 100-continue"),
        message("GET", "/v1/status", None, "Origin: https://elsewhere.example"),
        message("GET", "/v1/status", None, "Cookie: " + "c" * 5000),
    ],
    ids=range(9),
)
def test_unusual_requests_are_served(agent, data):
    connection = agent.connect()
    assert connection.ask(data).json()["version"] == 1
    assert connection.state == "idle"


def test_the_request_line_is_limited(agent):
    spare = LINE_MAX - len("GET /v1/status? HTTP/1.1\r\n")
    assert agent.request("GET", "/v1/status?" + "q" * spare).status == 200
    too_long = agent.request("GET", "/v1/status?" + "q" * (spare + 1))
    assert "1024 bytes" in too_long.refusal(414)
    agent.connect().ask(b"G" * (LINE_MAX + 1)).refusal(414)
    agent.connect().ask(b"\n" * (LINE_MAX + 1)).refusal(414)


def test_the_headers_are_limited(agent):
    spare = HEADERS_MAX - len("Host: device\r\nA: \r\n\r\n")
    assert agent.request("GET", "/v1/status", None, "A: " + "a" * spare).status == 200
    too_long = agent.request("GET", "/v1/status", None, "A: " + "a" * (spare + 1))
    assert "8192 bytes" in too_long.refusal(431)
    agent.connect().ask(PUT + b"A: b\r\n" * 2000).refusal(431)
    agent.connect().ask(CHUNKED + b"0\r\n" + b"A: b\r\n" * 2000).refusal(431)


def test_a_long_header_is_not_judged_by_its_start(agent):
    data = PUT + b"Content-Length: " + b"0" * LINE_MAX + b"16\r\n\r\n" + ENABLE
    agent.connect().ask(data).refusal(431)


def test_the_body_is_limited(agent):
    full = ENABLE.ljust(BODY_MAX)
    assert agent.request("PUT", "/v1/quarantine", full).status == 200
    chunks = CHUNKED + b"%x\r\n%s\r\n" % (BODY_MAX, full)
    assert agent.connect().ask(chunks + b"0\r\n\r\n").status == 200

    # None of these waits for the bytes that it announces.
    for data in (
        PUT + b"Content-Length: %d\r\n\r\n" % (BODY_MAX + 1),
        PUT + b"Content-Length: %d\r\n\r\n" % (2**64 + 16),
        PUT + b"Expect: 100-continue\r\nContent-Length: 1000000\r\n\r\n",
        CHUNKED + b"10001\r\n",
        CHUNKED + b"1\r\n \r\nffffffffffffffff\r\n",
        chunks + b"1\r\n",
    ):
        connection = agent.connect()
        assert "65536 bytes" in connection.ask(data).refusal(413)
        assert connection.state == "finished"
    assert agent.changes == 2


@pytest.mark.parametrize("path", ["/", "/v1/status/", "/V1/STATUS", '/<b>"', "/x" * 99])
def test_an_unknown_path_gets_the_known_ones(agent, path):
    connection = agent.connect()
    assert connection.ask(message("PUT", path, ENABLE)).refusal(404) == (
        "unknown path; known: "
        "/v1/status, /v1/quarantine, /v1/firewall, /v1/reset, /v1/update, "
        "/v1/recover, /v1/image, /v1/firmware, /v1/boot, /v1/confirm, /v1/revert, "
        "/v1/lease, /metrics"
    )
    assert connection.ask(STATUS).status == 200


@pytest.mark.parametrize(
    ("method", "path", "allowed"),
    [
        ("GET", "/v1/reset", "POST"),
        ("POST", "/v1/quarantine", "GET, HEAD, PUT"),
        ("DELETE", "/v1/firewall", "GET, HEAD, PUT"),
        ("PUT", "/metrics", "GET, HEAD"),
        ("get", "/v1/status", "GET, HEAD"),
    ],
)
def test_a_wrong_method_gets_the_right_ones(agent, method, path, allowed):
    connection = agent.connect()
    answer = connection.ask(message(method, path, ENABLE))
    assert answer.refusal(405) == f"{path} takes only {allowed}"
    assert answer.headers["Allow"] == allowed
    assert (agent.changes, connection.wants_reset) == (0, False)


@pytest.mark.parametrize("path", ["/v1/quarantine", "/metrics", "/none"])
def test_head_is_get_without_the_body(agent, path):
    head = agent.connect().talk(message("HEAD", path))
    agent.call("boot")
    whole = agent.connect().talk(message("GET", path))
    assert whole == head + parse(whole)[0].body


@pytest.mark.parametrize(
    ("version", "header", "said", "state"),
    [
        ("1.1", "A: b", None, "idle"),
        ("1.1", "Connection: TE, Close", "close", "finished"),
        ("1.0", "A: b", "close", "finished"),
        ("1.0", "Connection: Keep-Alive", "keep-alive", "idle"),
        ("1.0", "Connection: close,keep-alive", "close", "finished"),
    ],
)
def test_keep_alive(agent, version, header, said, state):
    connection = agent.connect()
    data = f"GET /metrics HTTP/{version}\r\nHost: device\r\n{header}\r\n\r\n"
    assert connection.ask(data.encode()).headers["Connection"] == said
    assert connection.state == state


@pytest.mark.parametrize("piece", [1, 2, 7, 1024])
def test_pipelined_requests_are_answered_in_order_however_split(agent, piece):
    data = (
        CHUNKED
        + b'A;name=value\r\n{"enabled"\r\n06\r\n:true}\r\n0\r\n'
        + b"Connection: close\r\n\r\n"  # a trailer, so it means nothing
        + message("PUT", "/v1/quarantine", b"nonsense")
        + message("GET", "/v1/quarantine", STATUS)
        + message("PUT", "/v1/quarantine", {"enabled": False}, "Connection: close")
        + message("PUT", "/v1/quarantine", ENABLE)
    )
    answers = parse(agent.connect().talk(data, piece))
    assert [answer.status for answer in answers] == [200, 400, 200, 200]
    enabled = [answer.json().get("enabled") for answer in answers]
    assert enabled == [True, None, True, False]
    assert agent.changes == 2


def test_continue_is_sent_only_for_a_body_that_is_wanted(agent):
    data = message("PUT", "/v1/quarantine", ENABLE, "Expect: 100-Continue")
    head = data.removesuffix(ENABLE)
    connection = agent.connect()
    assert connection.talk(head) == b"HTTP/1.1 100 Continue\r\n\r\n"
    assert connection.state == "reading"
    assert connection.ask(ENABLE).json()["enabled"]
    assert [answer.status for answer in parse(connection.talk(data))] == [100, 200]

    connection.ask(head.replace(b"quarantine", b"none")).refusal(404)
    assert connection.state == "finished"
    assert agent.connect().talk(head.replace(b"1.1", b"1.0")) == b""
    agent.request("GET", "/metrics", None, "Expect: more").refusal(417)


def test_a_web_page_cannot_command_the_device(agent):
    connection = agent.connect()
    for method, path, body in ("POST", "reset", b""), ("PUT", "quarantine", ENABLE):
        data = message(method, f"/v1/{path}", body, "Origin: null")
        assert "Origin" in connection.ask(data).refusal(403)
    assert (agent.changes, connection.wants_reset) == (0, False)


def test_a_query_string_is_not_silently_dropped_from_a_command(agent):
    answer = agent.request("PUT", "/v1/quarantine?expires_in_seconds=9", ENABLE)
    assert "query" in answer.refusal()
    assert agent.changes == 0


def test_a_time_out_answers_only_a_request_that_has_begun(agent):
    for data, statuses in (
        (b"", []),
        (b"\r\n", []),
        (b"G", [408]),
        (message("PUT", "/v1/quarantine", ENABLE + b" ")[:-1], [408]),
        (STATUS * 2, [200]),
    ):
        connection = agent.connect()
        connection.feed(data)
        connection.call("time_out")
        assert [answer.status for answer in parse(connection.talk(b""))] == statuses
        assert connection.state == "finished"
    assert agent.changes == 0


def test_a_stalled_answer_holds_up_nobody_and_stays_whole(agent):
    load_largest_rules(agent)
    slow, half, other = (agent.connect(index) for index in (1, 2, 3))
    expected = other.talk(message("GET", "/v1/firewall"))
    slow.feed(message("GET", "/v1/firewall"))
    start = slow.drain(100)
    assert (slow.state, slow.feed(STATUS)) == ("answering", 0)
    upload = message("PUT", "/v1/firewall", largest_rules())
    assert half.talk(upload[:5000]) == b""

    assert other.ask(message("PUT", "/v1/firewall", {"rules": []})).status == 200
    assert start + slow.drain() == expected
    assert len(half.ask(upload[5000:]).json()["rules"]) == 64


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--http1.0"],
        ["-H", "Expect: 100-continue"],
        ["-H", "Transfer-Encoding: chunked"],
    ],
    ids=" ".join,
)
def test_curl_loads_rules(agent, tmp_path, options):
    (tmp_path / "rules").write_text(json.dumps(largest_rules(), indent=4))
    command = ["curl", "-q", "-sS", "--noproxy", "*", "--unix-socket", "socket"]
    command += [*options, "-X", "PUT", "-d", "@rules", "http://localhost/v1/firewall"]
    connection = agent.connect()
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(tmp_path / "socket"))
        listener.listen()
        listener.settimeout(120)
        curl = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE)
        with listener.accept()[0] as peer:
            while data := peer.recv(4096):
                peer.sendall(connection.talk(data))
    assert len(json.loads(curl.communicate()[0])["rules"]) == 64
    assert curl.returncode == 0

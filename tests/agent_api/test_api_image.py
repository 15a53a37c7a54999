# SPDX-License-Identifier: BSD-3-Clause
"""PUT /v1/image: whole, in parts, resumed, refused, and from two connections."""

import random
from zlib import crc32

import pytest
from host_agent import BODY_MAX, message, parse
from update_state import NEW, OLD, STATES, Effects, effects, move_to, set_update

IMAGE_MAX = 64 << 20
IMAGE = random.Random(7).randbytes(3 * BODY_MAX + 1)
SIZE = len(IMAGE)
NAMED = f"CNA-SHA256: {NEW.hex()}"
EXPECT = "Expect: 100-continue"


@pytest.fixture(autouse=True)
def hold(agent):
    set_update(agent, "hold")


def head(*headers):
    return message("PUT", "/v1/image", None, *headers)


def part_head(first, end, *headers, total=SIZE):
    content_range = f"Content-Range: bytes {first}-{end - 1}/{total}"
    return head(content_range, f"Content-Length: {end - first}", *headers)


def part(first, end, *headers):
    return part_head(first, end, *headers) + IMAGE[first:end]


def start(agent, sent, *headers, index=1):
    """A connection that has sent only that much of the whole image."""
    connection = agent.connect(index)
    data = head(f"Content-Length: {SIZE}", *headers) + IMAGE[:sent]
    assert connection.talk(data) == b""
    return connection


def assert_submitted(agent, answer, image=IMAGE):
    assert (answer.status, answer.json()["state"]) == (202, "installing")
    assert (effects(agent).commands, effects(agent).upload_crc32) == (1, crc32(image))


@pytest.mark.parametrize(
    ("size", "piece"), [(1, 1), (99, 1), (SIZE, 999), (SIZE, SIZE)]
)
def test_a_whole_image_is_submitted_and_the_connection_goes_on(agent, size, piece):
    connection = agent.connect()
    data = message("PUT", "/v1/image", IMAGE[:size]) + message("GET", "/v1/update")
    answer, poll = parse(connection.talk(data, piece))
    assert_submitted(agent, answer, IMAGE[:size])
    assert poll.json()["upload"] == {"size": size, "received": size, "sha256": None}
    assert (connection.state, connection.wants_reset) == ("idle", False)


def test_parts_may_overlap_and_the_last_one_submits(agent):
    connection = agent.connect()
    for first, end in (0, 10), (10, 70_000), (5, 20), (20, SIZE - 1):
        answer = connection.ask(part(first, end, NAMED))
        assert (answer.status, answer.json()["state"]) == (200, "hold")
        upload = answer.json()["upload"]
        assert upload == {"size": SIZE, "received": end, "sha256": NEW.hex()}
    assert_submitted(agent, connection.ask(part(SIZE - 1, SIZE, NAMED.upper())))


@pytest.mark.parametrize("headers", [(), (NAMED,)])
def test_bytes_before_a_lost_connection_count(agent, headers):
    lost = start(agent, 12_345, *headers)
    lost.call("time_out")
    lost.ask(b"").refusal(408)
    assert agent.get("/v1/update")["upload"]["received"] == 12_345
    assert_submitted(agent, agent.connect().ask(part(12_345, SIZE, *headers)))


def test_a_part_at_byte_0_starts_afresh(agent):
    start(agent, 500, NAMED)
    answer = agent.connect().ask(part_head(0, 1, total=IMAGE_MAX) + b"x")
    assert answer.json()["upload"] == {"size": IMAGE_MAX, "received": 1, "sha256": None}


def test_continue_comes_once_the_upload_is_accepted(agent):
    connection = agent.connect()
    output = connection.talk(head(f"Content-Length: {SIZE}", EXPECT))
    assert output == b"HTTP/1.1 100 Continue\r\n\r\n"
    assert_submitted(agent, connection.ask(IMAGE))


ONE = "Content-Length: 1"
BAD_RANGES = [
    *("0-0/1", "items 0-0/1", "bytes=0-0/1", "bytes 0-0/*", "bytes */1", "bytes 0-/1"),
    *("bytes -0/1", "bytes 0-0", "bytes 1-0/2", "bytes 1-1/1", "bytes 0-0/1,", ""),
    f"bytes {2**64}-{2**64}/{2**64 + 1}",
]
BAD_HEADS = [
    ((), 411, "needs a Content-Length"),
    (("Transfer-Encoding: chunked",), 411, "needs a Content-Length"),
    (("Content-Length: 0",), 400, "empty"),
    *(
        (headers, 413, "the image exceeds 67108864 bytes")
        for size in (IMAGE_MAX + 1, 2**32 + 1, 2**64 + 1)
        for headers in [
            (f"Content-Length: {size}",),
            (ONE, f"Content-Range: bytes 0-0/{size}"),
        ]
    ),
    *(((ONE, f"Content-Range: {text}"), 400, "be like bytes") for text in BAD_RANGES),
    ((ONE, *["Content-Range: bytes 0-0/1"] * 2), 400, "must come once"),
    ((ONE, "Content-Range: bytes 0-1/2"), 400, "disagree"),
    (("Content-Length: 2", "Content-Range: bytes 0-0/2"), 400, "disagree"),
    *(
        ((ONE, *names), 400, "64 hexadecimal digits")
        for names in ([NAMED[:-1]], [NAMED + "0"], [NAMED[:-1] + "g"], [NAMED] * 2)
    ),
    ((ONE, "Origin: null"), 403, "Origin"),
    *(
        ((ONE, f"Content-Range: bytes 5-5/{total}", *names), 409, "another size or")
        for total, names in [
            (SIZE + 1, [NAMED]),
            (SIZE, []),
            (SIZE, [f"CNA-SHA256: {OLD.hex()}"]),
        ]
    ),
    ((ONE, f"Content-Range: bytes 501-501/{SIZE}", NAMED), 409, "resume at byte 500"),
]


@pytest.mark.parametrize(("headers", "status", "reason"), BAD_HEADS)
def test_a_bad_head_is_refused_at_once_and_disturbs_no_upload(
    agent, headers, status, reason
):
    running = start(agent, 500, NAMED)
    before = effects(agent)
    for expect in (), (EXPECT,):
        connection = agent.connect()
        assert reason in connection.ask(head(*headers, *expect)).refusal(status)
        assert connection.state == "finished"
    assert effects(agent) == before
    assert running.ask(IMAGE[500:]).status == 202


def test_nothing_can_be_resumed_without_an_upload(agent):
    assert "no upload" in agent.connect().ask(part_head(1, 2)).refusal(409)


@pytest.mark.parametrize("state", sorted(set(STATES) - {"off", "hold"}))
def test_only_the_hold_takes_an_image(agent, state):
    set_update(agent, state, upload=(SIZE, 5, b""))
    for data in part_head(0, SIZE, EXPECT), part_head(5, SIZE, EXPECT):
        assert f"the state is '{state}'" in agent.connect().ask(data).refusal(409)
    assert effects(agent)[:2] == Effects()[:2]


def test_an_upload_ends_with_the_hold(agent):
    connection = start(agent, 500)
    assert agent.request("POST", "/v1/boot").status == 202
    assert "'resetting'" in connection.ask(IMAGE[500:]).refusal(409)
    assert connection.state == "finished"


@pytest.mark.parametrize("first", [0, 400, 500])
def test_an_older_request_never_writes_again(agent, first):
    older, newer = start(agent, 500), agent.connect(2)
    assert newer.talk(part_head(first, SIZE) + IMAGE[first:600]) == b""
    assert "taken over" in older.ask(bytes(100)).refusal(409)
    assert older.state == "finished"
    assert_submitted(agent, newer.ask(IMAGE[600:]))


def test_nor_once_the_newer_one_has_ended(agent):
    older = start(agent, SIZE - 1)
    assert agent.connect().ask(part(0, SIZE)).status == 202
    move_to(agent, "hold")
    before = effects(agent)
    assert "taken over" in older.ask(b"x").refusal(409)
    assert effects(agent) == before


def test_other_routes_ignore_the_headers_of_an_image(agent):
    headers = "Content-Range: nonsense", "CNA-SHA256: nonsense"
    assert agent.request("PUT", "/v1/firewall", {"rules": []}, *headers).status == 200


def test_an_image_with_the_wrong_method_is_told_the_right_one(agent):
    answer = agent.request("POST", "/v1/image", None, f"Content-Length: {SIZE}")
    assert answer.refusal(405) == "/v1/image takes only PUT"


@pytest.mark.parametrize("good_calls", range(6))
def test_a_failed_call_is_no_success(agent, good_calls):
    agent.set(good_calls=good_calls)
    assert "error -4" in agent.request("PUT", "/v1/image", b"x").refusal(500)

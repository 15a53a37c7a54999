# SPDX-License-Identifier: BSD-3-Clause
"""An image through the agent's TCP and TLS, into a fake monitor that holds."""

import json
import random
from zlib import crc32

import pytest
from transport_rig import CHECK_UPLOAD, START_UPDATES

pytest_plugins = ["transport_rig"]

HOLD = 4
IMAGE = random.Random(7).randbytes(300_000)
IMAGE_SIZE = len(IMAGE)


@pytest.fixture
def host(rig):
    rig.command(START_UPDATES, HOLD)
    return rig.host()


def head(first=0, total=IMAGE_SIZE):
    return (
        f"PUT /v1/image HTTP/1.1\r\nHost: agent\r\nContent-Length: {total - first}\r\n"
        f"Content-Range: bytes {first}-{total - 1}/{total}\r\n\r\n"
    ).encode()


def assert_submitted(rig, session):
    status, body = session.answer()
    assert (status, json.loads(body)["state"]) == (202, "installing")
    assert rig.command(CHECK_UPLOAD).upload_crc32 == crc32(IMAGE)


def test_an_upload_may_take_longer_than_the_idle_time_out(rig, host):
    session = host.https()
    session.send(head())
    for start in range(0, len(IMAGE), 100_000):
        rig.pass_time(20)
        session.send(IMAGE[start : start + 100_000])
    assert_submitted(rig, session)


def test_late_segments_of_a_lost_connection_do_not_spoil_its_resumption(rig, host):
    lost = host.https()
    lost.send(head() + IMAGE[:100_000])
    late = lost.encrypt(bytes(1000))
    rig.settle()

    session = host.https()
    assert session.status()["update"]["upload"]["received"] == 100_000
    session.send(head(100_000) + IMAGE[100_000:200_000])
    lost.tcp.send(late)
    assert lost.answer()[0] == 409
    session.send(IMAGE[200_000:])
    assert_submitted(rig, session)


def test_a_client_that_does_not_wait_still_gets_its_refusal(host):
    session = host.https()
    session.send(head(total=(64 << 20) + 1) + IMAGE)
    assert session.answer()[0] == 413


def test_the_reset_for_a_request_waits_for_its_answer(rig, host):
    session = host.https()
    session.send(b"POST /v1/boot HTTP/1.1\r\nHost: agent\r\n\r\n")
    assert rig.settle().resets == 0
    assert session.answer()[0] == 202
    assert session.receive() == b""
    session.tcp.receive()
    assert rig.settle().resets > 0

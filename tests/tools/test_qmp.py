# SPDX-License-Identifier: BSD-3-Clause
"""What the lab makes of a monitor that refuses, lags or goes away."""

import json
import socket
import threading
from contextlib import closing

import pytest

from lab import qmp
from lab.errors import BoardDied, LabError, Timeout

GREETING = {
    "QMP": {
        "version": {"qemu": {"major": 10, "minor": 0, "micro": 0}, "package": ""},
        "capabilities": [],
    }
}


def serve(connection):
    """Returns each command's name. That of "lag" comes with the next answer."""
    with connection:
        unsent = [GREETING]
        while True:
            connection.sendall(b"".join(f"{json.dumps(m)}\n".encode() for m in unsent))
            unsent.clear()
            name = "lag"
            while name == "lag":
                request = json.loads(connection.recv(4096) or '{"execute": "die"}')
                name = request["execute"]
                if name == "die":
                    return
                refusal = {"error": {"class": "GenericError", "desc": "no such thing"}}
                answer = refusal if name == "refuse" else {"return": name}
                unsent.append(answer | {k: v for k, v in request.items() if k == "id"})


@pytest.fixture
def monitor():
    near, far = socket.socketpair()
    threading.Thread(target=serve, args=(far,), daemon=True).start()
    with closing(qmp.Qmp(near, lambda error: BoardDied("its last words"))) as client:
        yield client


def test_a_refusal_names_its_cause(monitor):
    with pytest.raises(LabError, match=r"refuse.*no such thing"):
        monitor.execute("refuse", {})


def test_a_late_answer_is_not_taken_for_the_next(monitor, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Timeout, match="lag"):
        patch.setattr(qmp, "_TIMEOUT", 0.1)
        monitor.execute("lag", {})
    assert monitor.execute("next", {}) == "next"


def test_every_call_after_qemus_end_explains_it(monitor):
    for command in ("die", "next"):
        with pytest.raises(BoardDied, match="its last words"):
            monitor.execute(command, {})
    monitor.close()
    with pytest.raises(BoardDied):
        monitor.execute("next", {})

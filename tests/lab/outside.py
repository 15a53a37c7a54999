# SPDX-License-Identifier: BSD-3-Clause
"""Uses `make lab` as an outside script does: by its files, with nothing of ours."""

import json
import os
import re
import socket
import struct
import subprocess
import time
from pathlib import Path

from scapy.layers.inet import IP, UDP
from scapy.layers.l2 import Ether

CHECKOUT = Path(__file__).resolve().parents[2]
DEADLINE = 120
HOST_MAC = "02:00:00:00:00:99"


def make_lab(*variables):
    # A shell's background job ignores SIGINT, and its children would inherit that.
    return subprocess.Popen(
        ["env", "--default-signal=INT", "make", "-C", CHECKOUT, "lab", *variables],
        env={k: v for k, v in os.environ.items() if not k.startswith("MAKE")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def eventually(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def descendants(pid):
    found = []
    for listing in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, listing.read_text().split()):
            found += [child, *descendants(child)]
    return found


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return False


class Lab:
    def __init__(self, folder, *variables):
        self.folder = folder
        description = folder / "board.json"
        stale = description.stat().st_mtime_ns if description.exists() else None
        self.make = make_lab(f"DIR={folder}", *variables)

        def is_up():
            assert self.make.poll() is None, self.make.stdout.read()
            try:
                return description.stat().st_mtime_ns != stale
            except FileNotFoundError:
                return False

        try:
            eventually(is_up)
        except BaseException:
            self.close()
            raise
        self.board = json.loads(description.read_text())
        self.processes = descendants(self.make.pid)

    def close(self):
        self.make.terminate()
        self.make.communicate(timeout=DEADLINE)

    def connect(self, name):
        client = socket.socket(socket.AF_UNIX)
        client.settimeout(DEADLINE)
        folder = os.open(self.folder, os.O_RDONLY)
        client.connect(f"/proc/self/fd/{folder}/{name}")
        os.close(folder)
        return client

    def ask_service(self, wire, payload):
        trusted = self.board["trusted"]
        frame = bytes(
            Ether(src=HOST_MAC, dst=trusted["mac"])
            / IP(src=self.board["host_ip"], dst=trusted["ip"])
            / UDP(sport=4000, dport=trusted["echo_port"])
            / payload
        )
        wire.sendall(struct.pack(">I", len(frame)) + frame)

    def read_answer(self, wire, payload):
        source = bytes.fromhex(self.board["trusted"]["mac"].replace(":", ""))
        while True:
            frame = read_frame(wire)
            if frame[6:12] == source and payload in frame:
                return frame

    def echo(self, wire):
        payload = os.urandom(20)
        self.ask_service(wire, payload)
        return self.read_answer(wire, payload)


def read_exactly(client, count):
    data = b""
    while len(data) < count:
        piece = client.recv(count - len(data))
        assert piece, "the lab closed the socket"
        data += piece
    return data


def read_frame(wire):
    [length] = struct.unpack(">I", read_exactly(wire, 4))
    return read_exactly(wire, length)


def read_until(console, pattern):
    text = bytearray()
    while not re.search(pattern, text[-100:]):
        text += read_exactly(console, 1)

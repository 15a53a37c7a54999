# SPDX-License-Identifier: BSD-3-Clause
"""The recent traffic of a wire, in bounded memory, for a pcap."""

import heapq
import time
from collections import deque
from pathlib import Path

from scapy.data import DLT_EN10MB
from scapy.utils import RawPcapWriter

FRAMES_PER_CONVERSATION = 1000
_MAX_CONVERSATIONS = 64


class History:
    """Keeps the newest frames of each pair of MAC addresses.

    A flood therefore pushes out only its own frames. The caller locks.
    """

    def __init__(self) -> None:
        self._conversations: dict[bytes, deque[tuple[int, int, bytes]]] = {}
        self._count = 0

    def add(self, frame: bytes) -> None:
        addresses = frame[:12]
        if addresses not in self._conversations:
            if len(self._conversations) >= _MAX_CONVERSATIONS:
                addresses = b"all others"
            self._conversations.setdefault(
                addresses, deque(maxlen=FRAMES_PER_CONVERSATION)
            )
        self._count += 1
        self._conversations[addresses].append((self._count, time.time_ns(), frame))

    def clear(self) -> None:
        self._conversations.clear()

    def save(self, path: Path) -> int:
        """Write a pcap and return the number of frames in it."""
        records = list(heapq.merge(*self._conversations.values()))
        with RawPcapWriter(str(path), linktype=DLT_EN10MB) as pcap:
            pcap.write_header(None)
            for _, nanoseconds, frame in records:
                seconds, microseconds = divmod(nanoseconds // 1000, 1_000_000)
                pcap.write_packet(frame, sec=seconds, usec=microseconds)
        return len(records)

# SPDX-License-Identifier: BSD-3-Clause
"""Rates, wire times and statistics. Sizes are bytes of UDP payload."""

import math
import random
import statistics
from collections.abc import Sequence

FULL_SIZE = 1472
SMALL_SIZE = 18
# Ethernet 14, IP 20, UDP 8 and FCS 4.
_FRAME_OVERHEAD = 46
_MIN_FRAME = 64
_PREAMBLE_AND_GAP = 20


def frame_bytes(size: int) -> int:
    return max(size + _FRAME_OVERHEAD, _MIN_FRAME)


def slot_seconds(size: int, link_mbps: int) -> float:
    """How long one datagram occupies the wire."""
    return (frame_bytes(size) + _PREAMBLE_AND_GAP) * 8 / (link_mbps * 1e6)


def mbps(frames_a_second: float, size: int) -> float:
    return frames_a_second * size * 8 / 1e6


def link_share(frames_a_second: float, size: int, link_mbps: int) -> float:
    return frames_a_second * slot_seconds(size, link_mbps)


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank, so the result is always one of the values."""
    if not values:
        raise ValueError("there is no percentile of no values")
    rank = math.ceil(len(values) * percent / 100)
    return sorted(values)[max(rank, 1) - 1]


def random_times(count: int, a_second: float, seed: int) -> list[float]:
    """A Poisson process, which cannot fall in step with any timer."""
    generator = random.Random(seed)
    times = [0.0]
    for _ in range(count):
        times.append(times[-1] + generator.expovariate(a_second))
    return times[1:]


def delivered_rate(frames: float, offered_for: float, received_for: float) -> float:
    """A receiver that falls behind is charged the time it took to catch up."""
    return frames / max(offered_for, received_for)


def counter_rate(readings: Sequence[tuple[float, int]], offered_for: float) -> float:
    """The rate of a counter, from (time, value) readings that span the traffic.

    The total alone would credit frames that sat in a queue until the traffic
    stopped. The slope alone would carry the jitter of the readings.
    """
    total = (readings[-1][1] - readings[0][1]) / offered_for
    loaded = [reading for reading in readings if 0 < reading[0] <= offered_for]
    if len({time for time, _ in loaded}) < 2:
        return total
    times, values = zip(*loaded, strict=True)
    return min(total, statistics.linear_regression(times, values).slope)

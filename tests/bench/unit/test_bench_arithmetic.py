# SPDX-License-Identifier: BSD-3-Clause
"""The benchmark's rates and statistics."""

import math

import pytest

from bench import arithmetic
from bench.rig import pktgen_report, pktgen_round_trips
from bench.symbols import Symbols
from lab.errors import LabError


@pytest.mark.parametrize(
    ("size", "frames_a_second"), [(1472, 81_274), (18, 1_488_095), (0, 1_488_095)]
)
def test_gigabit_frame_rates_are_the_known_ones(size, frames_a_second):
    assert int(1 / arithmetic.slot_seconds(size, 1000)) == frames_a_second


def test_the_wire_carries_957_megabits_of_payload():
    rate = 1 / arithmetic.slot_seconds(1472, 1000)
    assert arithmetic.mbps(rate, 1472) == pytest.approx(957.09, abs=0.01)
    assert arithmetic.link_share(rate / 40, 1472, 100) == pytest.approx(0.25)


@pytest.mark.parametrize(("percent", "value"), [(0, 1), (50, 100), (99, 198)])
def test_percentiles_go_by_nearest_rank(percent, value):
    assert arithmetic.percentile(range(200, 0, -1), percent) == value


def test_a_lost_request_is_the_slowest_of_all():
    assert arithmetic.percentile([1.0] * 99 + [math.inf], 99) == 1
    assert arithmetic.percentile([1.0] * 98 + [math.inf] * 2, 99) == math.inf


def test_no_values_have_no_percentile():
    with pytest.raises(ValueError, match="no values"):
        arithmetic.percentile([], 50)


def test_random_times_repeat_and_keep_no_step_with_a_timer():
    times = arithmetic.random_times(2000, 10, seed=1)
    assert times == sorted(arithmetic.random_times(2000, 10, seed=1))
    assert times[-1] == pytest.approx(200, rel=0.1)
    assert {int(time * 1000) % 10 for time in times} == set(range(10))


def test_a_receiver_gets_no_credit_for_its_queue():
    assert arithmetic.delivered_rate(1000, offered_for=1, received_for=0.9) == 1000
    assert arithmetic.delivered_rate(1000, offered_for=1, received_for=1.25) == 800


def test_a_counter_gets_no_credit_for_its_queue():
    readings = [(step / 10, 50 + 80 * step) for step in range(11)] + [(1.5, 1050)]
    assert arithmetic.counter_rate(readings, offered_for=1) == pytest.approx(800)


def test_jitter_cannot_lift_a_counter_above_what_it_counted():
    readings = [(0, 0), (0.3, 200), (0.9, 900), (1.5, 1000)]
    assert arithmetic.counter_rate(readings, offered_for=1) == 1000
    assert arithmetic.counter_rate([(0, 5), (1.5, 505)], offered_for=1) == 500


def test_pktgen_reports_are_read_from_the_last_line():
    output = 'listening on 192.0.2.1:1\n{"mode": "receive", "packets": 3, "pps": null}'
    assert pktgen_report(output) == {"packets": 3, "pps": 0}
    with pytest.raises(LabError, match="Segmentation fault"):
        pktgen_report("Segmentation fault")


def test_loss_spoils_pktgens_percentiles():
    report = {"requests": 100, "lost": 2, "rtt_p50_us": 500, "rtt_p99_us": 900}
    figures = pktgen_round_trips(report)
    assert (figures["rtt_p50_ms"], figures["rtt_p99_ms"]) == (0.5, math.inf)


def test_a_profile_shares_out_the_total_by_function():
    symbols = Symbols(
        firmware="bfc00000 T entry\nbfc00100 T memcpy\nbfc00100 t $x\nbfc00200 T end",
        kernel="ffff800010000000 T __memcpy\nffff800010000100 D table",
        driver="ffff800008000000 t poll\t[fec]",
    )
    samples = {
        0xBFC00104: 3,
        0xBFC001FC: 1,
        0xFFFF800010000200: 3,
        0xFFFF800008000004: 2,
        0x400000: 1,
    }
    assert list(symbols.profile(samples, total=100).items()) == [
        ("EL3: memcpy", 40),
        ("Linux: __memcpy", 30),
        ("driver: poll", 20),
        ("user: pktgen", 10),
    ]
    assert symbols.copy_routines() == [0xBFC00100, 0xFFFF800010000000]

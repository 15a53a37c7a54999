# SPDX-License-Identifier: BSD-3-Clause
"""The benchmark keeps up with the firmware: its commands, symbols and panic."""

import pytest

from bench import flood, lab_rig, memory
from bench.rig import Flow
from bench.setups import CNA

SECONDS = 0.05


@pytest.fixture(scope="module")
def rig():
    with lab_rig.boot(CNA) as booted:
        yield booted


@pytest.mark.parametrize("direction", ["tx", "rx"])
def test_source_and_sink_move_what_is_asked(rig, direction):
    figures = rig.throughput([Flow("trusted", direction, load=0.1)], SECONDS).figures
    assert figures["trusted_share"] == pytest.approx(0.1, rel=0.03)
    assert figures["out_of_sequence"] == 0


def test_the_meter_sees_el3_copy_each_frame(rig):
    flow = Flow("linux", "tx", load=0.1)
    measurement = rig.throughput([flow], SECONDS, detail=True)
    figures = measurement.figures
    assert figures["el3_copied_bytes_a_frame"] == pytest.approx(1514, rel=0.1)

    # The sampler and the hook on changes of level are independent instruments.
    sampled = [n for name, n in measurement.profile.items() if name.startswith("EL3")]
    assert sum(sampled) == pytest.approx(figures["el3_instructions_a_frame"], rel=0.15)
    mean_stay = figures["el3_instructions_a_frame"] / figures["el3_entries_a_frame"]
    assert figures["el3_longest_us"] * 1000 >= mean_stay


def test_linux_loses_the_carve_out_and_bl31_fits_in_it(rig):
    reserved = memory.reserved_mib(rig.board)
    assert reserved * 2**20 == rig.board.config.secure_size
    assert reserved / 2 < memory.used_mib(CNA.firmware().elf) <= reserved


def test_a_killed_linux_runs_no_more(rig):
    """Keep this one and the next last."""
    rig.kill_linux()
    figures = rig.round_trips("trusted", 10, 10).figures
    assert figures["lost"] == 0
    assert figures["el3_percent"] == pytest.approx(figures["cpu_percent"], rel=0.05)


def test_a_flood_for_a_dead_linux_costs_requests_only_until_the_next_tick(rig):
    figures = flood.measure(rig, dead=True, requests=200).figures
    assert figures["flood_loss"] == 0
    assert figures["onset_lost_ms"] < 11

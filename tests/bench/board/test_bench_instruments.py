# SPDX-License-Identifier: BSD-3-Clause
"""The peer and the meter inside QEMU, on loads whose answers are known."""

import pytest

from bench import lab_rig, peer
from bench.rig import Flow
from bench.setups import STOCK
from lab.errors import LabError

SECONDS = 0.05
CACHE_LINE = 64


@pytest.fixture(scope="module")
def rig():
    with lab_rig.boot(STOCK) as booted:
        yield booted


@pytest.mark.parametrize("direction", ["tx", "rx"])
def test_the_rate_that_is_offered_is_the_rate_that_is_measured(rig, direction):
    figures = rig.throughput([Flow("linux", direction, load=0.25)], SECONDS).figures
    assert figures["linux_share"] == pytest.approx(0.25, rel=0.01)
    assert figures["out_of_sequence"] == 0


def test_the_meter_sees_what_the_stock_driver_does_to_send(rig):
    measurement = rig.throughput([Flow("linux", "tx")], SECONDS, detail=True)
    figures = measurement.figures
    # One copy from user space, one clean of the frame, and one write of TDAR.
    assert figures["copied_bytes_a_frame"] == pytest.approx(1472, rel=0.1)
    lines = 1514 / CACHE_LINE
    assert figures["cache_operations_a_frame"] == pytest.approx(lines, abs=2)
    assert figures["mmio_a_frame"] == pytest.approx(1, abs=0.3)
    assert figures["el3_copied_bytes_a_frame"] == 0
    assert "driver: fec_enet_start_xmit" in measurement.profile


def test_only_a_running_core_is_busy(rig):
    assert rig.idle(1).figures["cpu_percent"] < 1
    spinner = rig.target.start("while :; do :; done")
    assert rig.idle(SECONDS).figures["cpu_percent"] == pytest.approx(100, abs=0.1)
    spinner.stop()


def test_requests_that_nobody_answers_are_lost(rig):
    assert rig.round_trips("linux", 10, 100).figures["lost"] == 0
    assert rig.round_trips("trusted", 10, 100).figures["lost"] == 10


@pytest.mark.parametrize(
    ("plan", "complaint"),
    [
        (peer.Plan(0, 1e6, 0), "longer than an hour"),
        (peer.Plan(0, 1, 0, [peer.Stream(b"short")]), "5 bytes cannot be sent"),
        (peer.Plan(0, 1, 0, [peer.Stream(bytes(44), numbered=True)]), "number at 42"),
    ],
)
def test_the_peer_refuses_a_bad_plan(rig, plan, complaint):
    with pytest.raises(LabError, match=complaint):
        peer.start(rig.target, plan, wait_for_board=False)

# SPDX-License-Identifier: BSD-3-Clause
"""The benchmark can load the agent's rules, and its meter sees below EL3."""

import pytest

from bench import agent, lab_rig
from bench.rig import Flow
from bench.setups import AGENT


@pytest.fixture(scope="module")
def rig():
    with lab_rig.boot(AGENT) as booted:
        yield booted


def test_a_flow_passes_every_rule(rig):
    figures = agent.behind_rules(rig, Flow("linux", "rx", load=0.1), 0.05).figures
    assert figures["linux_share"] == pytest.approx(0.1, rel=0.03)


def test_the_meter_counts_the_sandbox_as_the_monitor_does(rig):
    def service_ms():
        with agent.operating(rig) as operator:
            return operator.metrics()["cna_service_cpu_seconds_total"] * 1000

    first, second = service_ms(), service_ms()
    figures = agent.handshake(rig, flood=False).figures
    assert figures["secure_ms"] == pytest.approx(second - first, rel=0.25)
    assert figures["secure_longest_us"] > figures["el3_longest_us"]

# SPDX-License-Identifier: BSD-3-Clause
"""The firmware's other doors: NXP's SiP calls, and PSCI's states without a tick."""

import monitor_calls
import pytest
from rogue_driver import Rogue, guest_files
from soc_map import DRAM

__all__ = ["guest_files"]

SIP_32, SIP_64 = 0x8200_0000, 0xC200_0000
BUILD_INFO, SOC_INFO = SIP_64 + 3, SIP_64 + 6
IMX8MQ = 0x8240

CPU_SUSPEND = 0xC400_0001
CPU_OFF = 0x8400_0002
SYSTEM_SUSPEND = 0xC400_000E
SUCCESS, NOT_SUPPORTED, INVALID_PARAMETERS, DENIED = 0, -1, -2, -3
STANDBY = 0
# Powering down a core, the same as NXP's device trees ask for it, and a cluster.
POWER_DOWN_STATES = (0x0001_0000, 0x0001_0033, 0x0101_0033)
RESUME_ADDRESS = DRAM + 0x20_0000


@pytest.fixture
def rogue(target):
    module = Rogue(target)
    yield module
    module.unload()


@pytest.mark.guarantee("G5")
def test_of_nxps_sip_calls_only_the_two_version_queries_exist(target, rogue):
    functions = [base + number for base in (SIP_32, SIP_64) for number in range(256)]
    replies = dict(zip(functions, rogue.smcs([(f,) for f in functions]), strict=True))
    known = [f for f, reply in replies.items() if reply.x0 != NOT_SUPPORTED]
    assert known == [BUILD_INFO, SOC_INFO]
    assert replies[SOC_INFO].x0 >> 8 == IMX8MQ
    target.assert_trusted_answers()


def test_linux_can_ask_for_the_self_checks_result(rogue):
    result, missing, *_ = rogue.smc(monitor_calls.PROTECTIONS)
    assert (result, missing) == (monitor_calls.Result.OK, 0)


@pytest.mark.guarantee("G6")
def test_standby_is_the_only_idle_state(target, rogue):
    assert rogue.smc(CPU_SUSPEND, STANDBY).x0 == SUCCESS
    for state in POWER_DOWN_STATES:
        assert rogue.smc(CPU_SUSPEND, state, RESUME_ADDRESS).x0 == INVALID_PARAMETERS
    assert rogue.smc(SYSTEM_SUSPEND, RESUME_ADDRESS).x0 == NOT_SUPPORTED
    target.assert_trusted_answers()


@pytest.mark.guarantee("G6")
def test_last_core_cannot_go_off(target, rogue):
    cpus = "/sys/devices/system/cpu"
    target.run(f"for n in 1 2 3; do echo 0 > {cpus}/cpu$n/online; done")
    assert rogue.smc(CPU_OFF).x0 == DENIED
    # With eth0 down, only the tick runs the service.
    target.run("ip link set eth0 down")
    target.assert_trusted_answers()
    target.run("ip link set eth0 up")

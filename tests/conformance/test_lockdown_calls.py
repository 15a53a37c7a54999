# SPDX-License-Identifier: BSD-3-Clause
"""Linux's other ways into EL3: NXP's SiP calls, PSCI, and bus errors."""

import monitor_calls
import pytest
from lockdown_probes import BUS_ERROR, CORES, devmem_statuses
from rogue_driver import guest_files
from soc_map import DRAM

__all__ = ["guest_files"]
pytest_plugins = ["rogue_fixtures"]

SIP_32, SIP_64 = 0x8200_0000, 0xC200_0000
BUILD_INFO, SOC_INFO = SIP_64 + 3, SIP_64 + 6
IMX8MQ = 0x8240
BOOT_CALLS = range(SIP_64 + 0x110, SIP_64 + 0x114)

CPU_SUSPEND = 0xC400_0001
CPU_OFF = 0x8400_0002
SYSTEM_SUSPEND = 0xC400_000E
SUCCESS, NOT_SUPPORTED, INVALID_PARAMETERS, DENIED = 0, -1, -2, -3
STANDBY = 0
# Powering down a core, the same as NXP's device trees ask for it, and a cluster.
POWER_DOWN_STATES = (0x0001_0000, 0x0001_0033, 0x0101_0033)
RESUME_ADDRESS = DRAM + 0x20_0000


@pytest.mark.guarantee("G5")
def test_of_nxps_sip_calls_only_the_two_version_queries_exist(target, onlooker):
    functions = [base + number for base in (SIP_32, SIP_64) for number in range(256)]
    replies = dict(
        zip(functions, onlooker.smcs([(f,) for f in functions]), strict=True)
    )
    known = [f for f, reply in replies.items() if reply.x0 != NOT_SUPPORTED]
    assert known == [BUILD_INFO, SOC_INFO]
    assert replies[SOC_INFO].x0 >> 8 == IMX8MQ
    target.assert_trusted_answers()


def test_boot_loaders_calls_are_closed(onlooker):
    replies = onlooker.smcs([(function,) for function in BOOT_CALLS])
    assert [reply.x0 for reply in replies] == [NOT_SUPPORTED] * len(BOOT_CALLS)
    assert onlooker.counted()["not_supported"] == len(BOOT_CALLS)


def test_linux_can_ask_for_the_self_checks_result(onlooker):
    result, missing, *_ = onlooker.smc(monitor_calls.PROTECTIONS)
    assert (result, missing) == (monitor_calls.Result.OK, 0)


@pytest.mark.guarantee("G6")
def test_standby_is_the_only_idle_state(target, onlooker):
    assert onlooker.smc(CPU_SUSPEND, STANDBY).x0 == SUCCESS
    for state in POWER_DOWN_STATES:
        assert onlooker.smc(CPU_SUSPEND, state, RESUME_ADDRESS).x0 == INVALID_PARAMETERS
    assert onlooker.smc(SYSTEM_SUSPEND, RESUME_ADDRESS).x0 == NOT_SUPPORTED
    target.assert_trusted_answers()


@pytest.mark.guarantee("G6")
def test_last_core_cannot_go_off(target, onlooker):
    cpus = "/sys/devices/system/cpu"
    target.run(f"for n in 1 2 3; do echo 0 > {cpus}/cpu$n/online; done")
    assert onlooker.smc(CPU_OFF).x0 == DENIED
    # With eth0 down, only the tick runs the service.
    target.run("ip link set eth0 down")
    target.assert_trusted_answers()
    target.run("ip link set eth0 up")


def test_monitor_counts_each_bus_error_and_hands_it_back(board, onlooker):
    carve_out = f"{board.config.secure_base:#x}"
    assert devmem_statuses(board, carve_out) == [BUS_ERROR] * CORES
    assert onlooker.counted()["bus_errors"] == CORES

# SPDX-License-Identifier: BSD-3-Clause
"""One QEMU for each test module, put back in order for each test."""

import pytest
from enet_driver import PATH, Enet
from qtest_machine import QtestMachine
from soc_machine import MACHINE, SocMachine
from soc_wiring import SWITCHES, wire_enet

PART = {
    MACHINE: {"serial": 1, "closed": False},
    "/machine/snvs": {"closed-state": 13, "otpmk-blank": False, "battery": False},
    "/machine/caam": {"priblob-at-boot": 0, "rings-locked": False, "stalls": False},
    "/machine/trng": {"fails": False, "stalls": False, "least-delay": 0},
}


@pytest.fixture(scope="module")
def enet_machine():
    with QtestMachine() as machine:
        machine.command(f"irq_intercept_out {PATH} sysbus-irq")
        yield machine


@pytest.fixture
def enet(enet_machine):
    """A running MAC, with three rings each way and a gigabit link."""
    driver = Enet(enet_machine)
    driver.power_on()
    driver.start()
    return driver


@pytest.fixture(scope="module")
def soc_machine():
    with SocMachine() as machine:
        yield machine


@pytest.fixture
def soc(soc_machine):
    """The machine as SPL leaves it."""
    for name, value in SWITCHES.items():
        soc_machine.set(MACHINE, name, value)
    for path, switches in PART.items():
        for name, value in switches.items():
            soc_machine.set(path, name, value)
    soc_machine.reset()
    return soc_machine


@pytest.fixture
def wired(soc):
    """A running MAC that has its clocks and pads from the SoC's registers."""
    return wire_enet(soc)

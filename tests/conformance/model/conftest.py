# SPDX-License-Identifier: BSD-3-Clause
"""One QEMU for each of ENET's test modules, put back in order for each test."""

import pytest
from enet_driver import PATH, Enet
from qtest_machine import QtestMachine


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

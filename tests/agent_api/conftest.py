# SPDX-License-Identifier: BSD-3-Clause
import subprocess
from pathlib import Path

import pytest
from host_agent import HostAgent


@pytest.fixture(scope="session")
def driver():
    subprocess.run(["make", "-s", "-C", Path(__file__).parent, "driver"], check=True)
    running = [HostAgent()]
    yield running
    running[0].close()


@pytest.fixture
def agent(driver):
    """A freshly booted device. One process serves until a test kills it."""
    if driver[0].process.poll() is not None:
        driver[0] = HostAgent()
    driver[0].call("boot")
    return driver[0]

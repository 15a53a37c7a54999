# SPDX-License-Identifier: BSD-3-Clause
"""A pytest plug-in that loads the rogue module for a test."""

from contextlib import suppress

import pytest
from everyday import require_service
from rogue_driver import ARENA_SIZE, Rogue, command

from lab.errors import LabError

PASSED = pytest.StashKey[bool]()
NEXT_TEST = pytest.StashKey[pytest.Item | None]()
# The module that the previous test left in the real driver's place.
HANDED_ON = pytest.StashKey[Rogue]()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    item.stash[PASSED] = report.passed and item.stash.get(PASSED, True)
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_teardown(item, nextitem):
    item.stash[NEXT_TEST] = nextitem


def load(target):
    require_service(target)
    # Once these are answered, no repeat of an earlier question is on its way.
    target.peer.ping(target.linux, attempts=1)
    target.peer.echo(attempts=1)
    return Rogue(target)


def will_use_rogue(test, target):
    if test is None or "rogue" not in test.fixturenames:
        return False
    needs = {
        feature for marker in test.iter_markers("needs") for feature in marker.args
    }
    return needs <= target.features


@pytest.fixture
def onlooker(target):
    """The module beside the real driver, to read the monitor's counters."""
    module = load(target)
    yield module
    # If this fails, the target's own restoring takes over.
    with suppress(LabError):
        module.unload()


@pytest.fixture
def rogue(request, target, shared_target):
    """The module in the real driver's place, with Linux's side of the MAC started.

    Changing places takes longer than most tests, so a test that has passed hands
    the module on. It must have undone any switch that it set.
    """
    test = request.node
    module = test.stash.get(HANDED_ON, None)
    if module is None:
        module = load(target)
        target.run("ip link set eth0 down")
        module.start_mac()
    module.recount()
    yield module

    with suppress(LabError):
        module.run("stop", command("zero", 0, ARENA_SIZE))
        next_test = test.stash[NEXT_TEST]
        if test.stash[PASSED] and will_use_rogue(next_test, target):
            # Whatever the test sent is sorted by now, and so is dropped here.
            target.peer.echo(attempts=1)
            module.start_mac()
            next_test.stash[HANDED_ON] = module
            shared_target.hand_on()
        else:
            module.start_mac()
            target.run("rmmod rogue && ip link set eth0 up")

# SPDX-License-Identifier: BSD-3-Clause
"""A script that uses cna.update as the first release had it."""

import os
from functools import partial
from pathlib import Path

import pytest
import small_images

from cna.fleet.credentials import tls_context
from cna.fleet.devices import parse_device
from cna.fleet.outcomes import Fleet
from cna.update.flow import Plan, Update
from cna.update.image import read_release
from cna.update.rollout import roll_out
from cna.update.state import SLOTS, UpdateState
from cna.update.steps import Confirm, Recover, fell_back


@pytest.fixture
def state_after(start_device):
    device = parse_device(start_device().address)
    files = (Path(os.environ[f"CNA_{name}"]) for name in ("CA", "CERT", "KEY"))
    fleet = Fleet([device], tls_context(*files), 1, 30)

    def run(job, **arguments):
        [outcome] = roll_out(fleet, partial(job, **arguments), lambda _: [], 60, None)
        assert outcome.failure is None
        return UpdateState.read(outcome.answer["update"])

    return run


def test_a_script_updates_a_linux(state_after, tmp_path):
    (tmp_path / "new.fit").write_bytes(small_images.build(tmp_path))
    image = read_release(tmp_path / "new.fit")
    held = state_after(Recover)
    assert (image.objection_of(held), held.has_installed(image.sha256)) == (None, False)

    plan = Plan(image=image, confirm=False, check=[], release=None)
    tried = state_after(Update, plan=plan)
    assert (tried.trial_slot, tried.has_installed(image.sha256)) == (SLOTS[1], True)
    assert not tried.runs(image.sha256, "running")
    assert fell_back(tried, "sick").message == "the trial ended unconfirmed; sick"

    kept = state_after(Confirm, sha256=image.sha256)
    assert (kept.runs(image.sha256, "running"), kept.trial_slot) == (True, None)
    assert (kept.left_the_slot_of(tried), held.left_the_slot_of(tried)) == (False, True)


def test_an_update_state_takes_its_fields_in_the_released_order():
    state = UpdateState("hold", "lease", "gw", 3, [], None, None, "why", 1.0, 2.0)
    assert (state.minimum_version, state.problem, state.lease_left) == (3, "why", 2.0)

# SPDX-License-Identifier: BSD-3-Clause
"""`make lab` with a closed part, whose key is its own."""

import json
import shlex
from contextlib import closing

import pytest
from outside import Lab, cna


def identity(lab):
    report = cna("status", "--board=board.json", "--json", cwd=lab.folder)
    status = json.loads(report)["devices"][0]["result"]
    assert status["address"]["mac"] == lab.board["trusted"]["mac"]
    return status["identity"]


def test_a_new_device_is_enrolled_by_the_command_in_board_json(tmp_path):
    with closing(Lab(tmp_path, "FLEET=1", "SERIAL=7", "CORES=1")) as lab:
        command = lab.board["enroll"]["command"]
        assert command in lab.said("Enrol it with")
        cna(*shlex.split(command)[1:], cwd=tmp_path)
        expected = {"name": "localhost", "serial": "00000007554d4551", "secret": "caam"}
        assert identity(lab).items() >= expected.items()


@pytest.mark.long
def test_the_lab_certifies_a_closed_parts_own_key(tmp_path):
    with closing(Lab(tmp_path, "CLOSED=1", "SERVICE=agent", "CORES=1")) as lab:
        assert identity(lab)["secret"] == "caam"

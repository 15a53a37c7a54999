# SPDX-License-Identifier: BSD-3-Clause
"""`make lab` with the real SPL, used by a script that has only board.json and `cna`."""

import hashlib
import json
import shlex
from contextlib import closing

import pytest
from outside import Lab, cna, read_until, write_config


def firmware_status(lab):
    answer = cna("status", "--json", "--board=board.json", cwd=lab.folder)
    return json.loads(answer)["devices"][0]["result"]["firmware"]


def printed_command(lab):
    lead = "Make a firmware for it with: cna "
    return shlex.split(lab.said(lead).partition(lead)[2])


def assert_it_installs(lab, command):
    assert firmware_status(lab)["running_slot"] == "recovery"
    cna(*command, cwd=lab.folder)
    cna("update", "firmware.img", "--board=board.json", cwd=lab.folder)
    digest = hashlib.sha256((lab.folder / "firmware.img").read_bytes()).hexdigest()
    firmware = firmware_status(lab)
    assert (firmware["sha256"], firmware["minimum_version"]) == (digest, 2)


def test_the_printed_command_makes_a_firmware_that_the_board_takes(tmp_path):
    with closing(Lab(tmp_path, "FIRMWARE_UPDATES=1", "CORES=1")) as lab:
        assert set(lab.board["firmware"]) == {"bl31", "u_boot", "config", "key"}
        assert_it_installs(lab, printed_command(lab))


@pytest.mark.long
def test_a_users_own_firmware_key_turns_them_on(tmp_path):
    for name in ("site", "mine"):
        cna("image", "key", name, cwd=tmp_path)
    keys = 'public_key = "site.pub"\nfirmware_key = "mine.pub"'
    variables = f"CONFIG={write_config(tmp_path, update=keys)}", "CORES=1"
    with closing(Lab(tmp_path, f"KEY={tmp_path}/site.key", *variables)) as lab:
        assert lab.board["firmware"]["key"] is None
        command = printed_command(lab)
        command[command.index("--key=YOUR-FIRMWARE.key")] = "--key=mine.key"
        assert_it_installs(lab, command)


@pytest.mark.parametrize(
    "part", ["CLOSED=0", pytest.param("CLOSED=1", marks=pytest.mark.long)]
)
def test_spl_runs_again_after_a_reset(tmp_path, part):
    with closing(Lab(tmp_path, "SPL=1", part, "CORES=1")) as lab:
        assert "firmware" not in lab.board
        with lab.connect("console") as console:
            console.sendall(b"reboot -f\n")
            assert b"U-Boot SPL 20" in read_until(console, b"the board is locked down")

# SPDX-License-Identifier: BSD-3-Clause
"""Write recorded_device.json: what a device that ran the release has stored.

The result is committed, since this builds the release's whole lab. Run it with
the release's tools: PYTHONPATH=RELEASE/tools python record_device.py

The fuses and the RPMB's key in it come from the lab's root secret, which is public.
"""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import device_state
from source_trees import RELEASE_COMMIT, Tree
from tiny_system import PRINTS, tiny_image

import lab.board
from lab import provisioning, releases

RULE = {"direction": "in", "action": "drop", "protocol": 132}


def record(release, folder):
    """It was updated from version 1 to 2, given a rule, and put in the hold."""
    key = releases.private_key_file()
    first, second = (tiny_image(release, folder, version, key) for version in (1, 2))
    with lab.board.Board(
        service="agent",
        updates=True,
        settings={"update.lease_seconds": 86400},
        cores=1,
        qemu_args=["-S"],
        wait=False,
    ) as board:
        device_state.write_slot_a(board, first)
        board.qmp("cont")
        board.console.expect(PRINTS.format(1), 120)
        board.agent.wait()
        board.agent.set_rules([RULE])
        for command in (["update", str(second), "--check=true"], ["recover"]):
            board.agent.cna(*command).check_returncode()
        certificate = provisioning.device_certificate(
            provisioning.ROOT_SECRET, board.config.trusted.ip
        )
        return {
            "about": f"Made by record_device.py from {RELEASE_COMMIT}. "
            "Its secret is a public one, for tests only.",
            "certificate": certificate.read_text(),
            "public_key": releases.public_key_file().read_text(),
            "boot_count": int(
                re.findall(r"boot count (\d+)", board.console.text())[-1]
            ),
            "update": board.agent.status()["update"],
            **device_state.save(board, folder),
        }


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        state = record(Tree(Path(lab.board.__file__).parents[2]), Path(scratch))
    device_state.RECORDING.write_text(json.dumps(state, indent=1) + "\n")

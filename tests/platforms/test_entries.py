# SPDX-License-Identifier: BSD-3-Clause
"""Entries into EL3 at which TF-A, left alone, would lose the core."""

import re
from pathlib import Path

from lab.evk import Evk

PROGRAM = Path(__file__).with_name("entries.S")
INVALID_PARAMETERS = -2 % 2**64
UNDEFINED = 0x0200_0000
EXPECTED = {
    "state_of_core_0": 0,
    "state_of_core_4": INVALID_PARAMETERS,
    "state_of_cluster_1": INVALID_PARAMETERS,
    "start_core_4": INVALID_PARAMETERS,
    "aarch64_vector": 0x200,
    "aarch64_syndrome": UNDEFINED,
    "aarch64_distance": 0,
    "aarch32_vector": 0x600,
    "aarch32_syndrome": UNDEFINED,
    "aarch32_distance": 0,
    "end": 0,
}


def test_bad_cores_are_refused_and_traps_handed_back(firmware_root, tf_a):
    with Evk(firmware_root=firmware_root, bl33=PROGRAM) as board:
        board.console.expect(r"end 0{64}", since=0)
        printed = board.console.text()
        assert f"BL31: v{tf_a}" in printed
        lines = re.findall(r"(\w+) ([01]{64})", printed)
        assert {name: int(value, 2) for name, value in lines} == EXPECTED
        board.peer.echo()

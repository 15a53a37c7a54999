# SPDX-License-Identifier: BSD-3-Clause
"""Entries into EL3 at which TF-A, left alone, would lose the core."""

import re
import shutil
from pathlib import Path

import pytest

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


def assert_every_entry_returns(firmware_root, version):
    with Evk(firmware_root=firmware_root, bl33=PROGRAM) as board:
        board.console.expect(r"end 0{64}", since=0)
        printed = board.console.text()
        assert f"BL31: v{version}" in printed
        lines = re.findall(r"(\w+) ([01]{64})", printed)
        assert {name: int(value, 2) for name, value in lines} == EXPECTED
        board.peer.echo()


def test_bad_cores_are_refused_and_traps_handed_back(firmware_root, tf_a):
    assert_every_entry_returns(firmware_root, tf_a)


@pytest.mark.parametrize("tf_a", ["2.8"], indirect=True)
def test_an_exception_on_entry_keeps_the_way_back(firmware_root, tf_a, tmp_path):
    """QEMU raises no SErrors. An SVC overwrites the same registers, on every entry."""
    for folder in ("services", "apps", "tf-a-plat"):
        shutil.copytree(firmware_root / folder, tmp_path / folder)
    vectors = tmp_path / "tf-a-plat/common/compat/serror_on_entry.S"
    text = vectors.read_text()
    for old, new in {
        "\tisb\n": "\tsvc #0\n",
        "\tto_tf_a\t\\number\nend_vector_entry front_\\number\n\t.endm\n\n\t.macro": (
            "b front_serror\nend_vector_entry front_\\number\n.endm\n.macro"
        ),
    }.items():
        assert text.count(old) == 1
        text = text.replace(old, new)
    vectors.write_text(text)
    assert_every_entry_returns(tmp_path, tf_a)

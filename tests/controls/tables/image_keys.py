# SPDX-License-Identifier: BSD-3-Clause
"""The guards of the image keys, in U-Boot and in the agent."""

from control import FALSE, TRUE, Control, controls

CONTROLS = [
    Control(
        "T63",
        "image-key-revoked",
        FALSE,
        "tests/fleet/test_image_keys_board.py::test_a_rotation",
    ),
    Control(
        "T63",
        "image-key-endorsed",
        FALSE,
        "tests/fleet/test_image_keys_board.py::test_only_an_endorsed_key_counts",
    ),
    *controls(
        "tests/fleet/test_image_keys.py::test_",
        ("T63", "image-keys-lost", FALSE, "a_damaged_list_brings_no_revoked_key_back"),
        ("T63", "image-keys-stored", TRUE, "a_key_counts_only_once_it_is_stored"),
        ("T63", "image-keys-last", FALSE, "the_last_key_cannot_be_revoked"),
        ("T63", "image-keys-asker", FALSE, "linux_cannot_pose_as_the_boot_loader"),
    ),
]

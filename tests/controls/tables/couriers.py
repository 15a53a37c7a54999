# SPDX-License-Identifier: BSD-3-Clause
"""The stored policy comes before Linux. Each control boots a board."""

from control import FALSE, controls

CONTROLS = controls(
    "tests/fleet/test_store_board.py::test_",
    (
        "T58",
        "quarantined-for-store",
        FALSE,
        "no_frame_leaves_while_the_store_is_unread",
    ),
    (
        "T58",
        "courier-before-linux",
        FALSE,
        "the_stored_policy_is_in_force_before_linuxs_first_frame",
    ),
)

# SPDX-License-Identifier: BSD-3-Clause
"""The guards against floods, a hogged lock and a smashed stack."""

from control import DROP, FALSE, TRUE, ZERO, controls

CONTROLS = [
    *controls(
        "core:",
        (
            "T44",
            "ring-kept-half-empty",
            FALSE,
            "a_flood_for_a_dead_linux_costs_no_trusted_frame",
        ),
        ("T44", "shed-uncopied", FALSE, "shedding_leaves_the_backlog_as_it_is"),
        ("T44", "trusted-not-shed", FALSE, "no_kind_of_trusted_frame_is_shed"),
        ("T44", "trusted-ip-not-shed", TRUE, "no_kind_of_trusted_frame_is_shed"),
        ("T44", "poll-bytes", TRUE, "a_tick_in_a_flood_takes_half_a_ring_or_64_kib"),
        (
            "T44",
            "flood-remembered",
            FALSE,
            "a_flood_that_pauses_finds_the_tick_still_fast",
        ),
        (
            "T44",
            "call-notices-flood",
            FALSE,
            "a_call_that_finds_a_flood_brings_the_tick_forward",
        ),
        (
            "T44",
            "flood-spares-linux",
            FALSE,
            "a_linux_that_reads_may_fall_a_whole_ring_behind_even_after_a_flood",
        ),
        (
            "T45",
            "mdio-share",
            FALSE,
            "a_loop_on_mdio_holds_the_lock_for_a_small_part_of_the_time",
        ),
        (
            "T45",
            "mdio-put-off",
            FALSE,
            "the_drivers_transfers_are_put_off_but_made_once_each",
        ),
        (
            "T45",
            "mdio-wait-bounded",
            FALSE,
            "a_very_long_transfer_does_not_make_the_driver_time_out",
        ),
    ),
    *controls(
        "sandbox:",
        (
            "T44",
            "slice-in-parts",
            FALSE,
            "a_flood_does_not_overflow_the_nics_ring_during_whole_slices",
        ),
        (
            "T44",
            "room-in-slices",
            DROP,
            "a_flood_does_not_overflow_the_nics_ring_during_whole_slices",
        ),
        (
            "T45",
            "waits-not-charged",
            ZERO,
            "waits_for_the_lock_are_not_taken_from_the_share",
        ),
        (
            "T45",
            "waits-not-charged",
            ZERO,
            "waits_for_the_lock_are_not_taken_from_the_slice",
        ),
        (
            "T45",
            "stay-bounded",
            FALSE,
            "waits_for_the_lock_keep_no_core_for_1_ms_or_for_good",
        ),
    ),
    *controls(
        "tests/agent/",
        (
            "T46",
            "canary-never-repeats",
            DROP,
            "test_secrets_calls.py::test_each_canary_is_new_and_uses_no_seed_up",
        ),
        (
            "T46",
            "canary-in-use",
            FALSE,
            "test_sandbox_isolation.py::"
            "test_an_overrun_on_the_stack_is_a_fault_unless_it_knows_the_canary",
        ),
    ),
]

# SPDX-License-Identifier: BSD-3-Clause
"""The guards against floods, a hogged lock and a smashed stack."""

from control import FALSE, TRUE, controls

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
        ("T44", "poll-bound", TRUE, "a_tick_in_a_flood_takes_half_a_ring_or_64_kib"),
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
    ),
]

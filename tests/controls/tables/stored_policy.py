# SPDX-License-Identifier: BSD-3-Clause
"""The guards of the stored policy and of an update's claim, judged on the host."""

from control import DROP, FALSE, TRUE, controls

STAYS = "a_stored_quarantine_stays_until_its_release[cut_power]"
LOST_RULES = "older_rules_never_stand_in_for_lost_ones[True]"

CONTROLS = [
    *controls(
        "tests/fleet/test_stored_policy.py::test_",
        ("T59", "quarantine-stored", DROP, "an_expiry_can_be_moved_later"),
        ("T59", "stored-quarantine-stays", FALSE, STAYS),
        ("T59", "older-rules-not-loaded", TRUE, LOST_RULES),
        ("T59", "lost-rules-stay-lost", FALSE, LOST_RULES),
        ("T59", "no-release-without-rules", FALSE, LOST_RULES),
        (
            "T59",
            "flag-outranks-store",
            FALSE,
            "a_quarantine_that_linux_would_not_store_outlasts_it",
        ),
        (
            "T59",
            "loss-quarantines",
            FALSE,
            "a_lost_revocation_quarantines_until_a_release",
        ),
        (
            "T59",
            "each-loss-counts",
            FALSE,
            "each_loss_of_a_part_quarantines_anew[trust]",
        ),
        (
            "T59",
            "store-helper-remembered",
            FALSE,
            "a_helper_that_comes_late_makes_the_device_strict[quarantine]",
        ),
        (
            "T59",
            "store-firm-stays-firm",
            FALSE,
            "with_no_helper_what_an_operator_stored_is_never_shed[rules]",
        ),
        (
            "T59",
            "damage-quarantines",
            FALSE,
            "a_damaged_store_quarantines_for_good[rules]",
        ),
    ),
    *controls(
        "tests/fleet/test_claimed_updates.py::test_",
        ("T59", "one-updater", FALSE, "a_claim_outlasts_a_power_cut_and_expires"),
        (
            "T59",
            "order-outranks-update",
            FALSE,
            "a_quarantine_is_not_blocked_and_outranks_the_update",
        ),
    ),
]

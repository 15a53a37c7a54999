# SPDX-License-Identifier: BSD-3-Clause
"""The guards of the agent's store, judged on the host."""

from control import ALL_ONES, DROP, FALSE, TRUE, ZERO, controls

OLDER = "no_courier_makes_the_store_look_older_or_blank"
POWER_CUT = "a_power_cut_at_any_write_leaves_the_old_state_or_the_new"
EARLIER_LIFE = "a_write_of_an_earlier_life_cannot_pass_for_this_ones"
REBOOT = "a_reboot_after_any_spoiled_write_has_the_change_or_names_it[withholds]"

CONTROLS = [
    *controls(
        "tests/fleet/test_store_hostile.py::test_",
        ("T56", "store-sealed", DROP, "linux_sees_nothing_of_a_part"),
        ("T56", "store-nonce-new", DROP, "no_nonce_is_used_twice"),
        ("T56", "store-answer-authentic", TRUE, f"{OLDER}[forges_from]"),
        ("T56", "store-answer-fresh", TRUE, f"{OLDER}[replays_from]"),
        ("T56", "store-answer-address", FALSE, f"{OLDER}[redirects]"),
        (
            "T56",
            "store-result-checked",
            FALSE,
            "a_read_that_the_card_fails_is_not_damage",
        ),
        (
            "T56",
            "store-write-counted",
            TRUE,
            "an_old_answer_to_a_write_of_the_same_block_is_not_believed",
        ),
        (
            "T56",
            "store-root-read-back",
            TRUE,
            "a_held_root_for_the_same_block_is_not_taken_for_the_new_one",
        ),
        ("T56", "store-base-unchanged", FALSE, f"{EARLIER_LIFE}[6-pieces]"),
        ("T56", "store-pieces-read-back", FALSE, f"{EARLIER_LIFE}[0-pieces]"),
        ("T56", "store-live-spared", DROP, f"{POWER_CUT}[honest]"),
        (
            "T56",
            "store-written-once",
            DROP,
            "a_courier_that_hides_every_answer_to_a_write_wears_nothing_out",
        ),
        (
            "T56",
            "store-pauses",
            FALSE,
            "a_courier_that_fails_is_soon_given_little_to_do",
        ),
        (
            "T56",
            "store-message-length",
            FALSE,
            "bad_messages_are_counted_and_change_nothing",
        ),
        ("T57", "store-change-noted", ZERO, REBOOT),
        ("T57", "store-commit-arrived", TRUE, REBOOT),
        (
            "T57",
            "store-old-root-told-apart",
            TRUE,
            "restarts_do_not_make_an_old_root_pass_for_the_new",
        ),
        (
            "T57",
            "store-later-change-not-carried",
            ALL_ONES,
            "a_reset_names_only_the_changes_that_the_commit_did_not_have",
        ),
        (
            "T57",
            "store-commit-unsure",
            ZERO,
            "a_change_that_is_undone_is_not_stored_while_linux_holds_its_root",
        ),
        (
            "T57",
            "store-loss-recorded",
            ZERO,
            "a_loss_is_named_until_the_part_is_put_again",
        ),
    ),
    *controls(
        "tests/fleet/test_store_engine.py::test_",
        ("T56", "store-root-doubled", TRUE, "damage_to_one_root_loses_nothing"),
        ("T56", "store-roots-damaged", DROP, "damage_to_both_roots_loses_every_part"),
        ("T56", "store-pieces-belong", FALSE, "a_piece_of_an_older_version_is_damage"),
        ("T56", "store-newer-kept", FALSE, "a_later_format_is_never_written[2-0-0]"),
        (
            "T56",
            "store-memory-checked",
            FALSE,
            "memory_that_a_fault_spoiled_is_not_believed",
        ),
        ("T56", "store-hurry-ends", FALSE, "it_hurries_only_while_a_frame_is_out"),
        (
            "T57",
            "store-idle-after-start",
            TRUE,
            "idle_comes_only_after_the_load_and_the_boots_own_commit",
        ),
    ),
]

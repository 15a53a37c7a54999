# SPDX-License-Identifier: BSD-3-Clause
"""Guards around the chip's own key, and around the service's use of the RPMB."""

from control import DROP, FALSE, TRUE, controls

CONTROLS = [
    *controls(
        "tests/fleet/test_identity_board.py::test_",
        ("T54", "caam-closed", FALSE, "linux_gets_the_blob_on_no_ring[own]"),
        ("T54", "door-shut", DROP, "linux_gets_the_blob_on_no_ring[own]"),
        ("T54", "closed-parts-only", FALSE, "an_open_part_has_no_secret"),
        ("T54", "door-still-open", FALSE, "a_key_from_behind_a_shut_door_is_refused"),
        (
            "T54",
            "caam-trusted",
            TRUE,
            "a_closed_part_that_cannot_keep_a_key_private_has_none"
            "[snvs.closed-state=15]",
        ),
        (
            "T54",
            "blob-written",
            TRUE,
            "a_closed_part_that_cannot_keep_a_key_private_has_none[caam.drops-blob=on]",
        ),
        ("T54", "door-checked", TRUE, "a_door_that_stays_open_withholds_the_secret"),
        (
            "T55",
            "own-blocks-only",
            TRUE,
            "the_service_cannot_sign_a_write_to_the_boot_record",
        ),
        (
            "T59",
            "quarantined-for-store",
            FALSE,
            "a_boot_without_its_secret_does_not_shed_the_stored_policy[caam]",
        ),
    ),
    *controls(
        "tests/agent/test_secrets_calls.py::test_",
        (
            "T54",
            "caam-key-wiped",
            DROP,
            "a_missing_protection_withholds_and_wipes_caams_key",
        ),
        ("T59", "misread-fuses", FALSE, "misread_fuses_do_not_shed_the_stored_policy"),
        (
            "T24",
            "entropy-in-seed",
            FALSE,
            "entropy_joins_the_count_in_each_seed_and_leaves_the_key",
        ),
    ),
]

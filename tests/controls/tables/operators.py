# SPDX-License-Identifier: BSD-3-Clause
"""The agent's guards against its own operators, judged on the host."""

from control import FALSE, TRUE, controls

CONTROLS = [
    *controls(
        "tests/fleet/test_roles.py::test_",
        ("T60", "role-needed", FALSE, "a_viewer_is_refused_a_quarantine"),
        ("T60", "role-read", FALSE, "a_viewer_is_refused_a_quarantine"),
        ("T60", "one-role", FALSE, "an_unclear_role_is_refused[two]"),
    ),
    *controls(
        "tests/fleet/test_trust.py::test_",
        ("T61", "key-revoked", FALSE, "the_start_of_a_fingerprint_is_enough"),
        ("T61", "name-revoked", FALSE, "a_revoked_name_is_refused_with_any_key"),
        (
            "T61",
            "judged-again",
            FALSE,
            "a_revocation_ends_open_connections_and_no_others",
        ),
        ("T61", "ca-removed", TRUE, "a_ca_is_rotated_by_an_admin_of_the_new_one"),
        (
            "T61",
            "list-lost",
            FALSE,
            "an_operator_whose_revocation_was_lost_can_only_watch",
        ),
        (
            "T61",
            "stale-list",
            FALSE,
            "one_admin_cannot_undo_anothers_revocation_unawares",
        ),
        ("T61", "lock-out", FALSE, "an_admin_cannot_lock_themselves_out"),
    ),
    *controls(
        "tests/fleet/test_clock.py::test_",
        ("T61", "expired", FALSE, "a_certificate_expires_even_on_an_open_connection"),
        (
            "T61",
            "clock-floor",
            FALSE,
            "after_a_power_cut_it_goes_on_from_the_last_hour",
        ),
        ("T61", "clock-rtc-watched", FALSE, "an_rtc_that_stands_still_stops_no_expiry"),
        (
            "T61",
            "clock-lock-out",
            FALSE,
            "an_admin_can_set_it_up_to_their_last_second_and_no_further[2028-02-29]",
        ),
    ),
]

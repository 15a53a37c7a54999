# SPDX-License-Identifier: BSD-3-Clause
"""The guards of the firewall, the sandbox, secrets and updates, judged on the host."""

from control import DROP, FALSE, TRUE, ZERO, controls

CONTROLS = [
    *controls(
        "core:",
        ("T21", "firewall-in", FALSE, "frames_that_wait_for_linux_meet_the_new_rules"),
        (
            "T22",
            "quarantine-drops",
            FALSE,
            "a_quarantine_cuts_off_linux_and_not_the_service",
        ),
        ("T21", "unparsed-ip", FALSE, "ipv6_that_cannot_be_judged_is_dropped"),
        ("T21", "policy-checked", TRUE, "a_bad_rule_set_leaves_the_old_one_in_force"),
        (
            "T22",
            "quarantine-kept",
            DROP,
            "a_quarantine_outlasts_resets_until_it_is_released",
        ),
        (
            "T22",
            "lost-rules",
            FALSE,
            "lost_rules_quarantine_linux_until_rules_are_loaded",
        ),
    ),
    *controls(
        "sandbox:",
        (
            "T26",
            "no-timer-no-slice",
            TRUE,
            "without_a_timer_there_is_no_slice_and_linux_stops",
        ),
        (
            "T27",
            "service-pointers",
            TRUE,
            "a_pointer_outside_the_services_memory_is_refused",
        ),
        ("T27", "rule-count", FALSE, "the_monitor_itself_bounds_the_number_of_rules"),
        ("T28", "cpu-share", ZERO, "a_busy_service_gets_its_share_and_no_more"),
        (
            "T28",
            "stall-restarts",
            FALSE,
            "a_service_that_stops_draining_is_restarted_and_linux_resumes",
        ),
        ("T32", "unkept-request", TRUE, "a_request_that_is_not_kept_resets_at_once"),
        (
            "T35",
            "stale-confirmation",
            FALSE,
            "no_linux_starts_while_a_confirmation_still_stands",
        ),
        (
            "T65",
            "first-report-due",
            ZERO,
            "a_trial_firmware_that_never_reports_is_reset",
        ),
        (
            "T65",
            "firmware-trial-timed",
            TRUE,
            "a_firmwares_trial_starts_at_the_report_under_a_confirmed_linux",
        ),
        ("T38", "lease-ends", FALSE, "a_lease_that_is_not_renewed_ends_in_the_hold"),
        ("T38", "lease-outlasts-resets", ZERO, "a_reset_does_not_renew_the_lease"),
    ),
    *controls(
        "tests/agent/test_secrets_calls.py::test_",
        ("T23", "rpmb-key-once", TRUE, "rpmb_key_is_given_once"),
        ("T24", "count-in-seed", DROP, "seed_differs_by_call_by_count_and_by_card"),
        ("T35", "boot-calls-close", FALSE, "close_is_final_at_every_stage[0]"),
    ),
]

# SPDX-License-Identifier: BSD-3-Clause
"""SPL's and U-Boot's guards of the firmware. Each control builds both."""

from control import DROP, FALSE, TRUE, controls

FOLDER = "tests/firmware_updates/test_firmware_"

CONTROLS = [
    *controls(
        f"{FOLDER}refusals.py::test_",
        ("T64", "firmware-signature", FALSE, "refused[bl31]"),
        ("T64", "firmware-minimum-version", FALSE, "refused[older]"),
        (
            "T64",
            "firmware-needs-its-route",
            TRUE,
            "linuxs_route_takes_no_firmware",
        ),
        (
            "T64",
            "firmware-key-revoked",
            FALSE,
            "a_confirmed_firmware_revokes_a_key_even_for_the_recovery_firmware",
        ),
    ),
    *controls(
        f"{FOLDER}slots.py::test_",
        (
            "T64",
            "spl-checks-firmware",
            TRUE,
            "a_forged_record_gets_no_bad_firmware_past_spl",
        ),
        (
            "T64",
            "old-firmware-only-holds",
            FALSE,
            "a_recovery_firmware_below_the_minimum_only_holds",
        ),
        (
            "T66",
            "other-firmware-wiped",
            FALSE,
            "a_smaller_carve_out_leaves_linux_no_secret_of_the_larger[shrinks]",
        ),
    ),
    *controls(
        f"{FOLDER}trials.py::test_it_falls_back",
        ("T65", "firmware-tried-once", DROP, "[bl31-hangs]"),
        ("T65", "firmware-trial-watchdog", DROP, "[bl31-hangs]"),
    ),
    *controls(
        f"{FOLDER}flow.py::test_",
        (
            "T65",
            "firmware-trial-keeps-linux",
            FALSE,
            "a_new_firmware_boots_no_old_linux_in_place_of_the_new",
        ),
    ),
]

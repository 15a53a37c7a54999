# SPDX-License-Identifier: BSD-3-Clause
"""The agent's guards of a firmware's upload, report and confirmation."""

from control import DROP, FALSE, TRUE, controls

CONTROLS = [
    *controls(
        "tests/fleet/test_firmware_reports.py::test_",
        ("T64", "firmware-reporter", TRUE, "linux_cannot_forge_a_report"),
        (
            "T64",
            "first-report-per-boot",
            DROP,
            "with_updates_off_a_restart_gives_linux_no_first_word",
        ),
        (
            "T64",
            "first-report-heard",
            TRUE,
            "a_store_that_is_late_gives_linux_no_first_word",
        ),
        ("T64", "firmware-memory-checked", TRUE, "a_spoiled_report_is_forgotten"),
        (
            "T64",
            "firmware-from-admin",
            TRUE,
            "an_operators_upload_of_the_same_size_is_no_firmware",
        ),
        (
            "T64",
            "new-upload-unmarked",
            DROP,
            "an_operators_upload_of_the_same_size_is_no_firmware",
        ),
        (
            "T64",
            "upload-keeps-its-route",
            FALSE,
            "an_operator_cannot_finish_an_admins_firmware",
        ),
    ),
    *controls(
        "tests/fleet/test_firmware_log.py::test_",
        (
            "T64",
            "firmware-confirmed-by-admin",
            FALSE,
            "an_operator_cannot_confirm_an_admins_firmware",
        ),
    ),
]

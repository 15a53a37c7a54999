# SPDX-License-Identifier: BSD-3-Clause
"""The guards of enrolment, discovery and the settings, judged on the host."""

from control import FALSE, MINUS_ONE, TRUE, controls

CONTROLS = controls(
    "tests/fleet/test_enrolment_agent.py::test_",
    ("T62", "enrol-once", FALSE, "a_second_enrolment_is_refused"),
    (
        "T62",
        "released-is-enrolled",
        FALSE,
        "a_certificate_in_the_manifest_counts_as_an_enrolment",
    ),
    (
        "T62",
        "admin-enrols",
        MINUS_ONE,
        "only_an_admin_of_the_images_ca_takes_a_new_device",
    ),
    (
        "T62",
        "device-commands-nothing",
        FALSE,
        "a_certificate_that_could_command_others_is_refused",
    ),
    (
        "T62",
        "enrolled-is-silent",
        TRUE,
        "once_enrolled_it_answers_only_those_who_know_its_serial",
    ),
    ("T62", "broadcast-from-neighbours", TRUE, "discovery_amplifies_nothing"),
)

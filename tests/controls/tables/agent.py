# SPDX-License-Identifier: BSD-3-Clause
"""The agent's guards against strangers, judged on the host."""

from control import FALSE, MINUS_ONE, TRUE, Control

TLS = "tests/agent/test_agent_tls.py::test_"
LIMITS = "tests/agent/test_agent_limits.py::test_"

CONTROLS = [
    # One less than VERIFY_REQUIRED is VERIFY_OPTIONAL.
    Control(
        "T29",
        "certificate-required",
        MINUS_ONE,
        f"{TLS}no_certificate_gets_an_alert_and_nothing_else",
    ),
    Control(
        "T30",
        "syn-cookie",
        TRUE,
        f"{LIMITS}only_a_fresh_cookie_of_ones_own_opens_a_connection",
    ),
    Control(
        "T30",
        "stalled-handshake",
        TRUE,
        f"{LIMITS}stalled_handshakes_make_room[many addresses]",
    ),
    Control(
        "T31",
        "client-auth",
        FALSE,
        f"{TLS}a_bad_certificate_gets_an_alert_and_nothing_else",
    ),
]

# SPDX-License-Identifier: BSD-3-Clause
"""The guards of clocks, pads, resets and power. Each builds BL31, and boots a board."""

from control import DROP, FALSE, TRUE, controls

BURSTS = "whenever_linux_is_heard_between_its_bursts_so_is_the_service"
UNUSED_CLOCKS = "service_outlives_the_gating_of_unused_clocks_with_no_driver"

CONTROLS = [
    *controls(
        "tests/conformance/test_lockdown_clocks.py::test_",
        ("T47", "gates-held", DROP, UNUSED_CLOCKS),
        ("T47", "roots-held", DROP, UNUSED_CLOCKS),
        ("T47", "no-clock-orphaned", DROP, "an_ordinary_linux_meets_no_hold"),
        (
            "T50",
            "reset-opens-gate",
            DROP,
            "service_answers_while_linux_gates_a_counter_that_is_not_held",
        ),
        ("T48", "pads-closed", FALSE, BURSTS),
        ("T49", "plls-taken-away", DROP, BURSTS),
        (
            "T49",
            "plls-closed-by-key",
            DROP,
            "with_the_key_the_plls_close_at_linuxs_first_frame",
        ),
        (
            "T49",
            "plls-before-trusted-frames",
            DROP,
            "a_reply_from_within_linuxs_call_leaves_at_the_right_rate[detuned]",
        ),
        (
            "T49",
            "bus-clock-kept",
            DROP,
            "a_call_with_the_bus_clock_stopped_does_not_hang_the_monitor",
        ),
    ),
    *controls(
        "tests/conformance/test_lockdown_pads.py::test_",
        (
            "T48",
            "pads-kept",
            TRUE,
            "the_call_sets_any_pad_but_those_that_the_monitor_keeps",
        ),
    ),
    *controls(
        "tests/conformance/test_lockdown_resets.py::test_",
        ("T50", "watchdog-closed", FALSE, "linux_cannot_reach_the_monitors_watchdog"),
        (
            "T50",
            "watchdog-started",
            FALSE,
            "the_watchdog_resets_a_board_whose_monitor_no_longer_ticks",
        ),
        (
            "T50",
            "internal-reset",
            DROP,
            "without_the_keys_linux_has_the_watchdog_and_cannot_stop_a_reset",
        ),
        (
            "T50",
            "linux-watchdog",
            FALSE,
            "board_comes_back_locked_down_after_a_reset[watchdog]",
        ),
        ("T51", "power-kept", FALSE, "poweroff_stops_only_linux"),
    ),
]

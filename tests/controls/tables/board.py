# SPDX-License-Identifier: BSD-3-Clause
"""The platform's guards. Each control builds BL31, and boots a board."""

from control import ALL_ONES, DROP, FALSE, TRUE, controls

CONTROLS = [
    *controls(
        "tests/conformance/test_lockdown_calls.py::test_",
        ("T10", "last-core", TRUE, "last_core_cannot_go_off"),
        ("T10", "standby-only", FALSE, "standby_is_the_only_idle_state"),
    ),
    *controls(
        "tests/conformance/test_lockdown.py::test_",
        ("T16", "carve-out", DROP, "dev_mem_cannot_reach[carve-out]"),
        ("T16", "devices-closed", FALSE, "dev_mem_cannot_reach[enet]"),
        ("T17", "one-secure-master", ALL_ONES, "dma_cannot_reach[memory]"),
        ("T18", "controllers-closed", FALSE, "dev_mem_cannot_reach[src]"),
    ),
    *controls(
        "tests/agent/test_sandbox_isolation.py::test_",
        ("T25", "registers-restored", DROP, "no_register_leaks_either_way"),
    ),
    *controls(
        "tests/updates/test_hold.py::test_",
        (
            "T32",
            "cores-stop-for-reset",
            FALSE,
            "linux_runs_no_more_and_the_monitor_resets_if_the_service_does_not",
        ),
    ),
]

# SPDX-License-Identifier: BSD-3-Clause
"""Faults that the sandbox's and the update's fuzzers find within `make fuzz-smoke`."""

from control import DROP, FALSE, TRUE, ZERO, Control

SANDBOX = "fuzz-sandbox:50000"
UPDATE = "fuzz-update:100000"

CONTROLS = [
    Control("G3", "receive-counts", DROP, SANDBOX),
    Control("G2", "drop-only-when-failing", TRUE, SANDBOX),
    Control("G3", "allowance-paid-for", TRUE, SANDBOX),
    Control("G3", "pass-is-configured", TRUE, SANDBOX),
    Control("T26", "no-timer-no-slice", TRUE, SANDBOX),
    Control("T27", "service-pointers", TRUE, SANDBOX),
    Control("T28", "cpu-share", ZERO, SANDBOX),
    Control("T27", "image-fits", FALSE, UPDATE),
    Control("T32", "unkept-request", TRUE, UPDATE),
    Control("T35", "stale-confirmation", FALSE, UPDATE),
    Control("T38", "lease-ends", FALSE, UPDATE),
    Control("T38", "lease-outlasts-resets", ZERO, UPDATE),
]

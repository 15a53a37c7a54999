# SPDX-License-Identifier: BSD-3-Clause
"""Each of the platform's guards for the hold, left out."""

from control import Control


def guard(name, file, old, new, test):
    test = f"tests/updates/test_hold.py::test_{test}"
    return Control(f"hold-{name}", f"tf-a-plat/common/{file}", old, new, test)


RESISTS = "linux_cannot_cancel_a_hold_or_put_it_off"

CONTROLS = [
    guard(
        "linux-runs-on",
        "mx8_tick.c",
        "take_interrupt() && MX8_HAS_UPDATES",
        "take_interrupt() && false",
        f"{RESISTS}[stalls]",
    ),
    guard(
        "sleeps-until-reset",
        "mx8_tick.c",
        '__asm__ volatile("yield");',
        "wfi();",
        "a_counter_that_stops_after_the_request_does_not_put_it_off",
    ),
    guard(
        "cores-not-gathered",
        "mx8_kept.c",
        "\tmx8_gather_cores();\n",
        "",
        f"{RESISTS}[outruns]",
    ),
    guard(
        "staging-open",
        "mx8_lock_memory.c",
        "REGION(MX8_STAGING_SIZE, TZC_ATTR_SP_S_RW)",
        "REGION(MX8_STAGING_SIZE, TZC_ATTR_SP_ALL)",
        "an_upload_lies_in_secure_memory",
    ),
    guard(
        "lease-forgotten",
        "mx8_kept.c",
        "recall(LEASE, LEASE_MARK, LEASE_MASK)",
        "0U",
        "the_lease_ends_in_the_hold[reboots]",
    ),
]

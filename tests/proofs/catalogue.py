# SPDX-License-Identifier: BSD-3-Clause
"""The proofs: what each is built from, and how far its loops are unwound."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Proof:
    """Its entry point is prove_NAME. Sources are patterns."""

    name: str
    harness: tuple[str, ...]  # In this folder.
    core: tuple[str, ...] = ()  # In services/.
    prelude: str | None = None
    defines: tuple[str, ...] = ()
    # A loop that can run longer than its bound fails the proof.
    unwind: int = 8
    unwind_in: Mapping[str, int] = field(default_factory=dict)
    # For CBMC, where another encoding of the same problem is far quicker.
    options: tuple[str, ...] = ()


# The model includes t_rx.c and t_tx.c, and replaces whatever judges a frame.
CORE = ("common/cna_monitor.c", "common/cna_service.c", "t-mmio/*.c", "t-queue/*.c")
TIMER = "t-timer/*.c"
# Starts the transmit indices close to their wrap, where any value takes too long.
NEAR_WRAP = "-DNEAR_WRAP"

ENTRY_LOOPS = {
    "apply_linux_address": 9,
    "find_phy": 33,
    "find_rule": 64,
    "gather": 3,
    "t_rx_poll": 3,
    "transfer": 3,
    "write_pinned": 64,
}


def entry(
    name: str, harness: str, *more_core: str, defines: tuple[str, ...] = ()
) -> Proof:
    """One step of the core, from any state that satisfies the invariant."""
    return Proof(
        name,
        (harness, "model/*.c"),
        CORE + more_core,
        prelude="model/prelude.h",
        defines=defines,
        unwind=5,
        unwind_in=ENTRY_LOOPS,
    )


# The slowest come first, so that parallel runs end together.
PROOFS = (
    entry("transmit", "ring_calls.c", defines=("-DCNA_BATCH=1U", NEAR_WRAP)),
    entry("link", "tick_steps.c"),
    entry("poll", "tick_steps.c"),
    entry("tick", "timer.c"),
    entry("after_call", "timer.c", defines=(NEAR_WRAP,)),
    entry("receive", "ring_calls.c"),
    Proof(
        "filter",
        ("filter.c", "frame_spec.c"),
        ("t-tx/t_tx_filter.c",),
        unwind_in={"judge_options": 2},
        options=("--no-propagation",),
    ),
    entry("register_calls", "register_calls.c"),
    Proof(
        "classifier",
        ("classifier.c", "frame_spec.c"),
        ("common/cna_headers.c", "t-rx/t_rx_classify.c"),
    ),
    Proof("headers", ("headers.c", "frame_spec.c"), ("common/cna_headers.c",)),
    Proof("dhcp_options", ("dhcp_options.c",), unwind=13),
    Proof(
        "firewall_packet",
        ("firewall_packet.c", "frame_spec.c"),
        unwind=9,
        unwind_in={"has_plain_options": 5, "read_ip": 6},
    ),
    Proof("firewall_options", ("firewall_packet.c",), unwind=17),
    Proof(
        "firewall_rules",
        ("firewall_rules.c",),
        ("t-firewall/t_policy.c",),
        defines=("-DCNA_RULES_MAX=2U",),
        unwind=17,
        unwind_in={"t_policy_is_valid": 3, "t_rules_load": 3, "t_rules_accept": 3},
    ),
    Proof(
        "firewall_policy",
        ("firewall_policy.c",),
        ("common/cna_manage.c", "t-firewall/t_firewall.c"),
        defines=("-DCNA_RULES_MAX=2U",),
    ),
    entry("service_send", "service_calls.c"),
    entry("service_receive", "service_calls.c"),
    entry("reap", "nic_races.c", defines=(NEAR_WRAP,)),
    entry("nic", "nic_races.c"),
    entry("boot", "boot.c", TIMER),
    Proof("linux_ranges", ("linux_ranges.c",), ("common/cna_linux.c",)),
    Proof("sizes", ("sizes.c",)),
)

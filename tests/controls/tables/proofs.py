# SPDX-License-Identifier: BSD-3-Clause
"""Faults that CBMC must find: at least one for each proof that runs the core."""

from control import DROP, FALSE, MINUS_ONE, TRUE, ZERO, Control

CONTROLS = [
    Control("G1", "window", TRUE, "proof:reap"),
    Control("G1", "restart-keeps-order", DROP, "proof:link"),
    Control("G1", "trusted-ring-full", FALSE, "proof:service_send"),
    Control("T7", "receive-waits", FALSE, "proof:receive"),
    Control("G2", "queue-full", FALSE, "proof:poll"),
    Control("G2", "whole-udp-header", FALSE, "proof:classifier"),
    Control("G2", "queue-size", MINUS_ONE, "proof:sizes"),
    Control("G3", "receive-counts", DROP, "proof:receive"),
    Control("G3", "one-run-at-a-time", FALSE, "proof:tick"),
    Control("T8", "run-from-calls", FALSE, "proof:after_call"),
    Control("G4", "filter-verdict", FALSE, "proof:transmit"),
    Control("G4", "failed-read-refused", FALSE, "proof:transmit"),
    Control("T11", "vlan-tags", FALSE, "proof:headers"),
    Control("T11", "arp-sender", FALSE, "proof:filter"),
    Control("T11", "one-client-id", DROP, "proof:dhcp_options"),
    Control("T13", "phy-allow-list", TRUE, "proof:register_calls"),
    Control("T14", "linux-range", FALSE, "proof:linux_ranges"),
    Control("G5", "failed-read-reported", TRUE, "proof:linux_reads"),
    Control("G5", "unused-rings-parked", DROP, "proof:boot"),
    Control("T21", "header-in-fragment", DROP, "proof:firewall_packet"),
    Control("T21", "strict-route", FALSE, "proof:firewall_options"),
    Control("T21", "hidden-ports", ZERO, "proof:firewall_rules"),
    Control("T21", "prefix-compiled", DROP, "proof:policy_round_trip"),
    Control("T22", "lost-rules", FALSE, "proof:firewall_policy"),
    Control("T27", "rule-count", FALSE, "proof:firewall_policy"),
    Control("T27", "rules-end", TRUE, "proof:any_rules"),
    Control("T27", "service-capacity", FALSE, "proof:service_receive"),
    Control("T27", "service-pointers", TRUE, "proof:sandbox_calls"),
    Control("T27", "image-fits", FALSE, "proof:hand_over"),
    Control("T33", "upload-has-no-gap", FALSE, "proof:upload"),
]

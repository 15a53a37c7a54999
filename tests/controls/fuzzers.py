# SPDX-License-Identifier: BSD-3-Clause
"""The fuzzers' oracles can fail: they find each of these by themselves."""

from dataclasses import replace

import calls
import echo
import firewall
import frames
import receive
import transmit

FOUND_BY = {
    "fuzz-monitor:50000": [
        "ram-end",
        "g1-window",
        "g1-wake",
        "g3-transmit",
        "restart-origin",
        "tx-filter",
        "g2-full-queue",
        "g2-wake",
        "firewall-out",
    ],
    "fuzz-frames:200000": ["g4-arp-ip", "dhcp-option-value", "echo-ip-total-too-large"],
    "fuzz-firewall:100000": ["rule-in-doubt", "header-in-fragment", "ipv6-length"],
}

BY_NAME = {
    control.name: control
    for table in (calls, echo, firewall, frames, receive, transmit)
    for control in table.CONTROLS
}

CONTROLS = [
    replace(BY_NAME[name], name=f"fuzz-{name}", test=fuzzer)
    for fuzzer, names in FOUND_BY.items()
    for name in names
]

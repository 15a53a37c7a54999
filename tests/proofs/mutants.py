# SPDX-License-Identifier: BSD-3-Clause
"""Faults to plant in a copy of the core, each with the proof that must find it."""

import re
from dataclasses import dataclass
from pathlib import Path

from checker import ProofError


@dataclass(frozen=True)
class Mutant:
    name: str
    proof: str
    file: str
    old: str  # Any white space matches any other.
    new: str

    def apply(self, services: Path) -> None:
        path = services / self.file
        pattern = r"\s+".join(re.escape(word) for word in self.old.split())
        text, count = re.subn(pattern, lambda _: self.new, path.read_text())
        if count != 1:
            raise ProofError(f"{self.file} has {self.old!r} {count} times, not once")
        path.write_text(text)


TX = "t-tx/t_tx.c"
RX = "t-rx/t_rx.c"
FILTER = "t-tx/t_tx_filter.c"
TIMER = "t-timer/t_timer.c"
MMIO = "t-mmio/t_mmio.c"
FIREWALL = "t-firewall/t_firewall.c"
PACKET = "t-firewall/t_packet.c"
RULES = "t-firewall/t_rules.c"

MUTANTS = (
    Mutant(
        "piece-half-checked",
        "transmit",
        TX,
        "desc.buffer, desc.length, &piece",
        "desc.buffer, 1U, &piece",
    ),
    Mutant(
        "range-ignores-size",
        "linux_ranges",
        "common/cna_linux.c",
        "address - base > ram - size",
        "address - base > ram",
    ),
    Mutant(
        "window-from-late-look",
        "reap",
        TX,
        "= sure + CNA_TX_WINDOW",
        "= cna->tx.ring[T_TX_LINUX].done + CNA_TX_WINDOW",
    ),
    Mutant(
        "verdict-ignored",
        "transmit",
        TX,
        "if (verdict != T_TX_PASS)",
        "if (verdict == T_TX_MALFORMED)",
    ),
    Mutant(
        "full-queue-ignored",
        "receive",
        RX,
        "if (t_queue_is_full(&cna->rx.trusted) ||",
        "if (",
    ),
    Mutant(
        "trusted-frame-leaks",
        "receive",
        RX,
        "return verdict != T_RX_TRUSTED;",
        "return true;",
    ),
    Mutant(
        "allowance-off-by-one",
        "receive",
        "t-timer/t_timer.h",
        "linux_frames < CNA_FRAMES_PER_RUN",
        "linux_frames <= CNA_FRAMES_PER_RUN",
    ),
    Mutant(
        "poll-overfills-queue",
        "poll",
        RX,
        "!t_queue_is_full(&cna->rx.trusted) && t_rx_has",
        "t_rx_has",
    ),
    Mutant(
        "service-reentered",
        "tick",
        TIMER,
        "if (cna->timer.service_running)",
        "if (false)",
    ),
    Mutant("allowance-runs-nothing", "after_call", TIMER, "if (overdue || (", "if (("),
    Mutant("restart-keeps-origin", "link", TX, "ring->origin = ring->done;", ""),
    Mutant(
        "rcr-passes-loopback",
        "register_calls",
        MMIO,
        "& ENET_RCR_PROM)",
        "& (ENET_RCR_PROM | ENET_RCR_LOOP))",
    ),
    Mutant(
        "ring-address-passes",
        "register_calls",
        MMIO,
        "ENET_TDSR2, VIRTUAL, 0U",
        "ENET_TDSR2, PASS, UINT32_MAX",
    ),
    Mutant(
        "denial-leaves-event",
        "register_calls",
        MMIO,
        "int result = t_link_request(cna, &value);",
        "int result = t_link_request(cna, &value); cna->mmio.events |= 1U;",
    ),
    Mutant(
        "udp-header-overread",
        "classifier",
        "common/cna_headers.c",
        "total_size < header_size + UDP_HEADER_SIZE",
        "total_size < header_size",
    ),
    Mutant(
        "service-tag-unknown",
        "headers",
        "common/cna_headers.c",
        "(type == 0x88a8U) ||",
        "",
    ),
    Mutant(
        "arp-sender-misplaced",
        "filter",
        FILTER,
        "ARP_SENDER_IP 14U",
        "ARP_SENDER_IP 24U",
    ),
    Mutant("split-identifier", "dhcp_options", FILTER, "*seen_id = true;", ""),
    Mutant(
        "trusted-ring-overrun",
        "service_send",
        TX,
        "ring->published - ring->done == CNA_TX_SLOTS",
        "ring->published == ring->done + CNA_TX_SLOTS + 1U",
    ),
    Mutant(
        "queue-breaks-at-wrap",
        "service_receive",
        "t-queue/t_queue.c",
        "queue->popped++;",
        "queue->popped += (queue->popped == UINT32_MAX) ? 0U : 1U;",
    ),
    Mutant("unused-rings-unparked", "boot", MMIO, "park_unused_rings();", ""),
    Mutant(
        "unlock-widens-window",
        "nic",
        "common/cna_monitor.c",
        "cna_port_unlock();",
        "state.tx.linux_limit++; cna_port_unlock();",
    ),
    Mutant(
        "firewall-skipped-out",
        "transmit",
        TX,
        "!t_firewall_passes(cna,",
        "!length && !t_firewall_passes(cna,",
    ),
    Mutant(
        "firewall-sees-a-part",
        "receive",
        RX,
        "CNA_TO_LINUX, frame->data, frame->length",
        "CNA_TO_LINUX, frame->data, CNA_FRAME_MIN",
    ),
    Mutant(
        "header-in-fragment",
        "firewall_packet",
        PACKET,
        "walk->is_fragment || (walk->at",
        "(walk->at",
    ),
    Mutant("ah-in-eights", "firewall_packet", PACKET, "? 4U : 8U", "? 8U : 8U"),
    Mutant(
        "strict-route",
        "firewall_options",
        PACKET,
        "(ip[at] == OPTION_STRICT_ROUTE) ||",
        "",
    ),
    Mutant(
        "doubt-ignored", "firewall_rules", RULES, "? 0U : UINT64_MAX;", "? 0U : 0U;"
    ),
    Mutant(
        "port-without-guard",
        "firewall_rules",
        RULES,
        "DESTINATION_SHIFT 17U",
        "DESTINATION_SHIFT 16U",
    ),
    Mutant(
        "second-reset-sheds",
        "firewall_policy",
        FIREWALL,
        "firewall->has_rules || firewall->rules_lost",
        "firewall->has_rules",
    ),
    Mutant(
        "bad-set-loaded",
        "firewall_policy",
        FIREWALL,
        "return CNA_E_INVALID;",
        "t_rules_load(policy); return CNA_E_INVALID;",
    ),
    Mutant(
        "odd-ring-size",
        "sizes",
        "common/cna_state.h",
        "CNA_RX_SLOTS 512U",
        "CNA_RX_SLOTS 500U",
    ),
)

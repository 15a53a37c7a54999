# SPDX-License-Identifier: BSD-3-Clause
"""Guards in the firewall."""

from control import Control

FIREWALL = "services/t-firewall/t_firewall.c"
PACKET = "services/t-firewall/t_packet.c"
POLICY = "services/t-firewall/t_policy.c"
RULES = "services/t-firewall/t_rules.c"
RX = "services/t-rx/t_rx.c"
TX = "services/t-tx/t_tx.c"
KEPT = "tf-a-plat/common/mx8_kept.c"

POLICY_CHECKS = {
    "version": "policy->version == CNA_POLICY_VERSION",
    "default-in": "policy->default_action[CNA_TO_LINUX] <= CNA_DROP",
    "default-out": "policy->default_action[CNA_FROM_LINUX] <= CNA_DROP",
    "rule-count": "policy->rule_count <= CNA_RULES_MAX",
    "direction": "rule->direction < CNA_DIRECTIONS",
    "action": "rule->action <= CNA_LIMIT",
    "family": "rule->family == CNA_ANY_FAMILY",
    "reserved": "(rule->reserved[0] | rule->reserved[1] | rule->reserved[2]) =="
    "\n\t\t0U",
    "reserved-in-match": "match->reserved == 0U",
    "protocol": "protocol <= UINT8_MAX",
    "extension-header": "!cna_is_extension_header(protocol)",
    "port-order": "match->first_port <= match->last_port",
    "ports-need-protocol": "cna_has_ports(rule->protocol)",
    "host-bits": "host_bits == 0U",
    "prefix-length": "match->prefix_length <=\n"
    "\t\t((family == CNA_ANY_FAMILY) ? 0U : longest)",
    "rate": "value <= CNA_RATE_MAX",
    "rate-needs-limit": "(value != 0U) == (action == CNA_LIMIT)",
}
# The condition, and what it becomes.
OPTION_CHECKS = {
    "source-route": ("ip[at] == OPTION_LOOSE_ROUTE", "false"),
    "strict-route": ("ip[at] == OPTION_STRICT_ROUTE", "false"),
    "option-too-short": ("ip[at + 1U] < 2U", "false"),
    "option-too-long": ("return at <= size", "return true"),
}
IPV6_CHECKS = {
    "routing-header": ("header[3] != 0U", "false"),
    "ipv6-length": ("walk->end <= headers->payload_size", "true"),
    "ipv6-version": ("(ip[0] >> 4) != 6U", "false"),
    "extension-too-long": ("return walk->at <= walk->end", "return true"),
}

CONTROLS = [
    Control(
        "firewall-out",
        TX,
        "!t_firewall_passes(cna, CNA_FROM_LINUX, frame, length)",
        "false",
        "core:rules_and_defaults_hold_in_their_own_direction",
    ),
    Control(
        "firewall-in",
        RX,
        "!t_firewall_passes(cna, CNA_TO_LINUX, frame->data, frame->length)",
        "false",
        "core:frames_that_wait_for_linux_meet_the_new_rules",
    ),
    Control(
        "quarantine",
        FIREWALL,
        "if (is_quarantined(cna))",
        "if (false)",
        "core:a_quarantine_cuts_off_linux_and_not_the_service",
    ),
    Control(
        "quarantine-backlog",
        RX,
        "t_firewall_quarantine(cna) != CNA_QUARANTINE_OFF",
        "false",
        "core:no_frame_crosses_a_quarantine_by_waiting",
    ),
    Control(
        "quarantine-expiry",
        FIREWALL,
        "now_us >= cna->firewall.ends_us",
        "false",
        "core:a_quarantine_expires_and_is_then_forgotten",
    ),
    Control(
        "quarantine-kept",
        FIREWALL,
        "flags |= CNA_KEPT_QUARANTINE;",
        "",
        "core:a_quarantine_outlasts_resets_until_it_is_released",
    ),
    Control(
        "quarantine-at-boot",
        FIREWALL,
        "(flags & CNA_BOOT_QUARANTINE) != 0U",
        "false",
        "core:a_board_can_start_in_quarantine_every_time",
    ),
    Control(
        "rules-kept",
        FIREWALL,
        "flags |= CNA_KEPT_RULES;",
        "",
        "core:lost_rules_quarantine_linux_until_rules_are_loaded",
    ),
    Control(
        "lost-rules-kept",
        FIREWALL,
        "firewall->has_rules || firewall->rules_lost",
        "firewall->has_rules",
        "core:an_expiry_does_not_shed_lost_rules",
    ),
    Control(
        "lost-rules-released",
        FIREWALL,
        "cna->firewall.rules_lost ? CNA_E_DENIED",
        "false ? CNA_E_DENIED",
        "core:a_release_does_not_shed_lost_rules",
    ),
    Control(
        "arp-trailer",
        PACKET,
        "headers.payload_size <= PADDED_ARP_SIZE",
        "true",
        "core:arp_with_a_trailer_takes_the_default",
    ),
    Control(
        "flags-written-again",
        FIREWALL,
        "!cna->firewall.kept",
        "false",
        "core:flags_that_do_not_stick_are_reported_and_written_again",
    ),
    Control(
        "policy-checked",
        FIREWALL,
        "!t_policy_is_valid(policy)",
        "false",
        "core:a_bad_rule_set_leaves_the_old_one_in_force",
    ),
    *(
        Control(
            f"policy-{name}",
            POLICY,
            old,
            "true",
            "core:a_bad_rule_set_leaves_the_old_one_in_force",
        )
        for name, old in POLICY_CHECKS.items()
    ),
    Control(
        "rule-in-doubt",
        RULES,
        "? 0U : UINT64_MAX;",
        "? 0U : 0U;",
        "core:a_fragment_without_its_first_passes_only_if_no_rule_could_stop_it",
    ),
    Control(
        "limit-in-doubt",
        RULES,
        "admits(&matchers[index], range, 0U)",
        "true",
        "core:a_fragment_without_its_first_passes_only_if_no_rule_could_stop_it",
    ),
    Control(
        "limit-overflow",
        RULES,
        "elapsed_us < full",
        "true",
        "core:a_limit_survives_any_clock",
    ),
    Control(
        "limit-backwards",
        RULES,
        "now_us > bucket->filled_us",
        "true",
        "core:a_limit_survives_any_clock",
    ),
    Control(
        "limit-burst",
        RULES,
        "bucket->tokens < full",
        "true",
        "core:a_limit_gives_a_burst_and_then_its_rate",
    ),
    *(
        Control(name, PACKET, *edit, "core:ipv4_options_hide_neither_ports_nor_a_route")
        for name, edit in OPTION_CHECKS.items()
    ),
    *(
        Control(name, PACKET, *edit, "core:ipv6_that_cannot_be_judged_is_dropped")
        for name, edit in IPV6_CHECKS.items()
    ),
    Control(
        "malformed-headers",
        PACKET,
        "if (headers.malformed)",
        "if (false)",
        "core:rules_see_through_tags_and_snap",
    ),
    Control(
        "discovery-was-routed",
        PACKET,
        "walk->ip[7] == UINT8_MAX",
        "true",
        "core:a_default_of_drop_spares_neighbour_discovery",
    ),
    Control(
        "extension-headers",
        PACKET,
        "cna_is_extension_header(packet->protocol)",
        "false",
        "core:rules_see_behind_extension_headers",
    ),
    Control(
        "extension-chain",
        PACKET,
        "i < EXTENSIONS_MAX",
        "true",
        "core:rules_see_behind_extension_headers",
    ),
    Control(
        "header-in-fragment",
        PACKET,
        "walk->is_fragment || (walk->at",
        "(walk->at",
        "core:a_header_inside_a_fragment_is_refused",
    ),
    Control(
        "tiny-fragment",
        PACKET,
        "walk->at + FRAGMENT_UNIT <= walk->end",
        "true",
        "core:tiny_and_overlapping_fragments_cannot_reach_a_closed_port",
    ),
    Control(
        "fragments-followed",
        PACKET,
        "packet->transport = known->transport;",
        "",
        "core:later_fragments_share_the_fate_of_the_first",
    ),
    Control(
        "fragment-name",
        PACKET,
        "known->name == name",
        "true",
        "core:a_later_fragment_cannot_borrow_another_datagram",
    ),
    Control(
        "fragment-addresses",
        PACKET,
        "known->addresses[i] == packet->addresses[i]",
        "true",
        "core:a_later_fragment_cannot_borrow_another_datagram",
    ),
    Control(
        "discovery-stays-local",
        PACKET,
        "link_scope && ((HOST_SAYS",
        "((HOST_SAYS",
        "core:a_default_of_drop_spares_neighbour_discovery",
    ),
    Control(
        "snvs-flags-unread",
        KEPT,
        "? (value & mask)",
        "? 0U",
        "tests/agent/test_resets.py::test_linux_cannot_shed_a_quarantine_by_rebooting",
    ),
    Control(
        "snvs-clock",
        KEPT,
        "i++) {\n\t\tmx8_snvs_clock_on();",
        "i++) {",
        "tests/agent/test_firewall.py::test_linux_cannot_keep_a_policy_from_snvs_by_gating_its_clock",
    ),
]

# SPDX-License-Identifier: BSD-3-Clause
"""Guards in the echo service."""

from control import Control

ECHO = "apps/echo/echo.c"
BENCH = "apps/echo/echo_bench.c"

CONTROLS = [
    Control(
        "echo-arp-size",
        ECHO,
        "packet.length < packet.network + ARP_SIZE",
        "false",
        "echo:other_arp_is_ignored",
    ),
    Control(
        "echo-arp-request",
        ECHO,
        "get_field(arp, 8U) != ARP_REQUEST",
        "false",
        "echo:other_arp_is_ignored",
    ),
    Control(
        "echo-arp-target",
        ECHO,
        "get_field(&arp[ARP_TARGET + CNA_MAC_SIZE], 4U) != self->ip",
        "false",
        "echo:other_arp_is_ignored",
    ),
    Control(
        "echo-icmp-size",
        ECHO,
        "size < ICMP_HEADER_SIZE",
        "false",
        "echo:other_icmp_is_ignored",
    ),
    Control(
        "echo-icmp-type",
        ECHO,
        "get_field(icmp, 2U) != ICMP_ECHO_REQUEST",
        "false",
        "echo:other_icmp_is_ignored",
    ),
    Control(
        "echo-icmp-carry",
        ECHO,
        "sum + (sum >> 16)",
        "sum",
        "echo:the_ping_checksum_carries",
    ),
    Control(
        "echo-udp-size",
        ECHO,
        "size < UDP_HEADER_SIZE",
        "false",
        "echo:bad_udp_is_ignored",
    ),
    Control(
        "echo-udp-length",
        ECHO,
        "get_field(&udp[UDP_LENGTH], 2U) != size",
        "false",
        "echo:bad_udp_is_ignored",
    ),
    Control(
        "echo-udp-port",
        ECHO,
        "get_field(&udp[2], 2U) != self->port",
        "false",
        "echo:bad_udp_is_ignored",
    ),
    Control(
        "echo-loop",
        ECHO,
        "get_field(udp, 2U) == self->port",
        "false",
        "echo:echo_cannot_be_turned_on_a_group_or_on_another_echo",
    ),
    Control(
        "echo-group-ip",
        ECHO,
        "get_field(&ip[IP_SOURCE], 4U) >= IP_FIRST_MULTICAST",
        "false",
        "echo:echo_cannot_be_turned_on_a_group_or_on_another_echo",
    ),
    Control(
        "echo-group-mac",
        ECHO,
        "(frame[ETH_SOURCE] & ETH_GROUP_BIT) != 0U",
        "false",
        "echo:echo_cannot_be_turned_on_a_group_or_on_another_echo",
    ),
    Control(
        "echo-ip-version", ECHO, "(ip[0] >> 4) != 4U", "false", "echo:bad_ip_is_ignored"
    ),
    Control(
        "echo-ip-header-size",
        ECHO,
        "header_size < IP_HEADER_SIZE",
        "false",
        "echo:bad_ip_is_ignored",
    ),
    Control(
        "echo-ip-total-too-small",
        ECHO,
        "total_size < header_size",
        "false",
        "echo:bad_ip_is_ignored",
    ),
    Control(
        "echo-ip-total-too-large",
        ECHO,
        "total_size > available",
        "false",
        "echo:bad_ip_is_ignored",
    ),
    Control(
        "echo-ip-checksum",
        ECHO,
        "internet_checksum(ip, header_size) != 0U",
        "false",
        "echo:bad_ip_is_ignored",
    ),
    Control(
        "echo-fragments",
        ECHO,
        "(get_field(&ip[IP_FRAGMENT], 2U) & IP_FRAGMENT_MASK) != 0U",
        "false",
        "echo:bad_ip_is_ignored",
    ),
    Control(
        "echo-ip-destination",
        ECHO,
        "get_field(&ip[IP_DESTINATION], 4U) != self->ip",
        "false",
        "echo:bad_ip_is_ignored",
    ),
    Control(
        "echo-frame-size",
        ECHO,
        "packet.length < packet.network + IP_HEADER_SIZE",
        "false",
        "echo:every_truncation_is_ignored",
    ),
    Control(
        "echo-keeps-answer",
        ECHO,
        "packet.length) != CNA_E_AGAIN",
        "packet.length) != CNA_E_DENIED",
        "echo:a_stalled_ring_loses_no_answer",
    ),
    Control(
        "echo-benchmark-off",
        "apps/echo/echo_service.c",
        "CNA_CFG_ECHO_BENCHMARK != 0",
        "true",
        "echo:the_benchmark_is_unreachable_when_it_is_off",
    ),
    Control(
        "bench-payload-too-small",
        BENCH,
        "size < BENCH_DATA_SIZE",
        "false",
        "bench:the_source_refuses_a_bad_payload_size",
    ),
    Control(
        "bench-payload-too-large",
        BENCH,
        "size > BENCH_PAYLOAD_MAX",
        "false",
        "bench:the_source_refuses_a_bad_payload_size",
    ),
    Control(
        "bench-message-size",
        BENCH,
        "size >= BENCH_DATA_SIZE",
        "true",
        "bench:everything_else_is_still_echoed",
    ),
    Control(
        "bench-query-size",
        BENCH,
        "size >= BENCH_REPORT_SIZE",
        "true",
        "bench:everything_else_is_still_echoed",
    ),
]

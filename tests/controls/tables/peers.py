# SPDX-License-Identifier: BSD-3-Clause
"""The guards of the service's peers and of the strict host, judged on the host."""

from control import FALSE, TRUE, controls

CONTROLS = [
    *controls(
        "core:",
        ("T42", "peer-ip", FALSE, "a_peers_addresses_are_dropped_in_every_field"),
        ("T42", "peer-mac", FALSE, "a_peers_addresses_are_dropped_in_every_field"),
        ("T42", "linux-keeps-its-mac", FALSE, "no_table_takes_linuxs_own_mac_from_it"),
        ("T42", "peer-redirect", FALSE, "a_redirect_to_a_peer_or_about_one_is_dropped"),
        (
            "T42",
            "error-about-service",
            FALSE,
            "an_icmp_error_about_the_trusted_address_is_dropped",
        ),
        (
            "T42",
            "whole-icmp-error",
            FALSE,
            "an_icmp_error_that_could_hide_its_subject_is_dropped",
        ),
        (
            "T43",
            "strict-addresses",
            TRUE,
            "a_strict_host_sends_only_from_its_own_addresses",
        ),
        (
            "T43",
            "strict-protocols",
            FALSE,
            "a_strict_host_speaks_only_ipv4_and_the_link_control_that_is_allowed",
        ),
    ),
    *controls(
        "tests/agent/test_agent_peers.py::test_",
        (
            "T42",
            "only-operators-are-peers",
            TRUE,
            "strangers_neither_enter_the_table_nor_flush_it",
        ),
        (
            "T42",
            "known-mac-holds",
            FALSE,
            "a_stranger_cannot_take_the_place_of_a_router_that_answers",
        ),
        (
            "T42",
            "peers-expire",
            FALSE,
            "a_leased_server_that_never_answers_may_be_linux_and_is_freed",
        ),
    ),
]

# SPDX-License-Identifier: BSD-3-Clause
"""The guards of G1 to G6 in the monitor's core, judged on the host."""

from control import DROP, FALSE, TRUE, ZERO, controls

CONTROLS = [
    *controls(
        "core:",
        # TRUE is 1, which as a register's policy is PASS.
        ("T1", "denied-by-default", TRUE, "every_unlisted_offset_is_denied"),
        ("T1", "ring-addresses", TRUE, "no_bit_of_a_shadowed_register_reaches_the_nic"),
        ("T2", "virtual-reset", TRUE, "stop_and_reset_are_virtual"),
        ("T3", "window", TRUE, "g1_a_starved_secure_ring_stalls_linux"),
        ("G1", "link-share", FALSE, "the_share_protects_short_trusted_frames"),
        ("T4", "whole-frames", TRUE, "a_chain_may_not_run_past_the_offer"),
        (
            "T5",
            "trusted-hidden",
            TRUE,
            "frames_of_every_length_reach_both_worlds_intact",
        ),
        (
            "T6",
            "backlog-drops-oldest",
            FALSE,
            "g6_a_linux_that_never_reads_loses_its_oldest_frames",
        ),
        ("T7", "receive-waits", FALSE, "g2_linux_gets_nothing_while_the_queue_is_full"),
        ("G2", "trusted-mac", FALSE, "whatever_goes_to_the_trusted_mac_is_trusted"),
        (
            "T8",
            "run-from-calls",
            FALSE,
            "g3_transmitting_runs_the_service_with_no_timer",
        ),
        ("G3", "transmit-counts", DROP, "g3_a_long_run_stalls_linuxs_transmission"),
        ("G3", "receive-counts", DROP, "g3_a_long_run_stalls_linuxs_reception"),
        ("T9", "transmit-batch", TRUE, "a_call_takes_one_batch_and_rings_once"),
        ("T9", "poll-batch", FALSE, "a_tick_classifies_one_batch"),
        (
            "T10",
            "tick-on-every-core",
            DROP,
            "the_tick_survives_on_whichever_core_is_left",
        ),
        ("G4", "filter-verdict", FALSE, "a_forgery_is_dropped_however_it_is_split"),
        ("T11", "trusted-source", FALSE, "the_trusted_source_mac_is_dropped"),
        (
            "T11",
            "arp-sender",
            FALSE,
            "arp_that_speaks_for_the_trusted_endpoint_is_dropped",
        ),
        ("T11", "dhcp-client", FALSE, "dhcp_for_the_trusted_endpoint_is_dropped"),
        ("T12", "link-control", FALSE, "pause_frames_are_always_dropped"),
        (
            "T13",
            "phy-allow-list",
            TRUE,
            "linux_writes_only_the_phy_registers_that_are_listed",
        ),
        ("T13", "phy-stays-up", ZERO, "phy_reset_and_suspend_are_virtual"),
        ("G5", "frame-fits", FALSE, "a_frame_that_is_too_long_is_refused"),
        ("T14", "linux-range", FALSE, "buffers_outside_linux_ram_are_refused"),
        ("T14", "ring-range", FALSE, "rings_outside_linux_ram_are_refused"),
        (
            "T14",
            "receive-buffer-range",
            FALSE,
            "receive_buffers_outside_linux_ram_are_refused",
        ),
        (
            "T15",
            "descriptor-read-once",
            DROP,
            "changing_memory_during_a_receive_call_changes_nothing",
        ),
        ("T19", "unknown-calls", ZERO, "unknown_functions_are_refused"),
        ("T20", "tick-polls", DROP, "g6_the_service_answers_before_linux_exists"),
        ("T20", "link-followed", DROP, "the_mac_follows_every_change_of_mode"),
        ("G6", "tick-not-put-off", TRUE, "calls_cannot_put_the_tick_off"),
        (
            "G6",
            "mac-watchdog",
            FALSE,
            "a_hung_transmitter_is_restarted_and_loses_nothing",
        ),
    ),
    *controls(
        "manifest:",
        ("G3", "manifest-limits", FALSE, "each_number_has_its_limits_and_is_required"),
        ("G4", "manifest-macs", FALSE, "keys_that_cannot_work_together_are_refused"),
    ),
]

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The quarantine, what outlasts a reset, and the status. */

#include <cna/port.h>

#include "firewall.h"

static struct frame traffic(void)
{
	return packet_to(CNA_IPV4, UDP, 9);
}

static void assert_quarantine(enum cna_quarantine reason)
{
	assert_int_equal(ways_passed(traffic()),
			 reason == CNA_QUARANTINE_OFF ? 2 : 0);
	assert_int_equal(status().quarantine, reason);
}

static void set_quarantine(uint64_t ends_us)
{
	assert_int_equal(cna_set_quarantine(ends_us), CNA_OK);
}

static void load_rules(void)
{
	LOAD(CNA_ACCEPT, port_rule(CNA_DROP, TCP, 22));
}

static void reset_board(void)
{
	uint32_t flags = board.boot_flags;

	board_power_on();
	board.boot_flags = flags;
	boot_system();
}

TEST(a_quarantine_cuts_off_linux_and_not_the_service)
{
	LOAD(CNA_ACCEPT, any_rule(CNA_ACCEPT));
	set_quarantine(CNA_NEVER);
	assert_quarantine(CNA_QUARANTINE_REQUESTED);
	assert_dropped(frame_arp_request(&PEER, LINUX.ip));
	assert_int_equal(counter(CNA_COUNT_RX_QUARANTINED), 2);
	assert_int_equal(counter(CNA_COUNT_TX_QUARANTINED), 2);

	service.answers = true;
	assert_true(arrive(frame_arp_request(&PEER, TRUSTED.ip), FOR_BOTH));
	arrive_for_service(2);
	queue_linux_frames(300, 60);
	assert_int_equal(driver_flush(&eth0), CNA_OK);
	settle();
	assert_int_equal(service.sent, 3);
	assert_int_equal(counter(CNA_COUNT_LINUX_TX), 0);
	assert_int_equal(eth0.received, 0);

	load_rules();
	assert_quarantine(CNA_QUARANTINE_REQUESTED);
	set_quarantine(0);
	assert_quarantine(CNA_QUARANTINE_OFF);
	assert_dropped(packet_to(CNA_IPV4, TCP, 22));
}

TEST(no_frame_crosses_a_quarantine_by_waiting)
{
	referee_allow_for_firewall();
	arrive_for_linux(5);
	board_run(2ULL * SLOWEST_US);
	set_quarantine(CNA_NEVER);
	assert_int_equal(driver_receive(&eth0, 9), CNA_OK);
	arrive_for_linux(5);
	board_run(2ULL * SLOWEST_US);
	set_quarantine(0);
	settle();
	assert_int_equal(eth0.received, 0);
}

TEST(only_frames_that_the_nic_already_has_leave_in_a_quarantine)
{
	referee_allow_for_firewall();
	queue_linux_frames(TX_WINDOW + 50, 60);
	assert_int_equal(driver_flush(&eth0), CNA_E_AGAIN);
	set_quarantine(CNA_NEVER);
	settle();
	assert_int_equal(nic.tx[LINUX_RING].frames, TX_WINDOW);
}

TEST(a_quarantine_expires_and_is_then_forgotten)
{
	uint64_t ends_us = board.now_us + SECOND_US;

	set_quarantine(ends_us);
	board_run(SECOND_US - 1);
	assert_quarantine(CNA_QUARANTINE_REQUESTED);
	assert_int_equal(status().quarantine_ends_us, ends_us);
	board_run(SLOWEST_US + 1);
	assert_quarantine(CNA_QUARANTINE_OFF);
	assert_int_equal(status().quarantine_ends_us, CNA_NEVER);
	reset_board();
	assert_quarantine(CNA_QUARANTINE_OFF);
}

TEST(a_later_request_replaces_the_expiry)
{
	set_quarantine(board.now_us + SLOWEST_US);
	set_quarantine(CNA_NEVER);
	board_run(SECOND_US);
	assert_quarantine(CNA_QUARANTINE_REQUESTED);
}

TEST(a_quarantine_outlasts_resets_until_it_is_released)
{
	set_quarantine(board.now_us + SLOWEST_US);
	reset_board();
	board_run(SECOND_US);
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
	load_both_ways(CNA_ACCEPT, NULL, 0);
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
	reset_board();
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
	set_quarantine(0);
	assert_quarantine(CNA_QUARANTINE_OFF);
	reset_board();
	assert_quarantine(CNA_QUARANTINE_OFF);
}

TEST(lost_rules_quarantine_linux_until_rules_are_loaded)
{
	load_rules();
	for (unsigned int i = 0; i < 2; i++) {
		reset_board();
		assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
		assert_int_equal(status().rule_count, 0);
		assert_int_equal(status().rules_lost, 1);
	}
	load_rules();
	assert_quarantine(CNA_QUARANTINE_OFF);
	assert_int_equal(status().rules_lost, 0);
}

TEST(a_release_does_not_shed_lost_rules)
{
	load_rules();
	set_quarantine(CNA_NEVER);
	reset_board();
	assert_int_equal(cna_set_quarantine(0), CNA_E_DENIED);
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);

	load_both_ways(CNA_ACCEPT, NULL, 0);
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
	set_quarantine(0);
	assert_quarantine(CNA_QUARANTINE_OFF);
	reset_board();
	assert_quarantine(CNA_QUARANTINE_OFF);
}

TEST(an_expiry_does_not_shed_lost_rules)
{
	load_both_ways(CNA_DROP, NULL, 0);
	reset_board();
	set_quarantine(board.now_us + SLOWEST_US);
	board_run(SECOND_US);
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
	reset_board();
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
}

TEST(an_empty_rule_set_leaves_nothing_to_outlast_a_reset)
{
	load_rules();
	load_both_ways(CNA_ACCEPT, NULL, 0);
	reset_board();
	assert_quarantine(CNA_QUARANTINE_OFF);
}

TEST(a_board_can_start_in_quarantine_every_time)
{
	board.boot_flags = CNA_BOOT_QUARANTINE;
	for (unsigned int i = 0; i < 2; i++) {
		reset_board();
		assert_quarantine(CNA_QUARANTINE_AT_BOOT);
		load_rules();
		assert_quarantine(CNA_QUARANTINE_AT_BOOT);
		set_quarantine(0);
		assert_quarantine(CNA_QUARANTINE_OFF);
	}
}

TEST(with_a_store_each_boot_waits_for_the_services_release)
{
	board.boot_flags = CNA_BOOT_STORE;
	/* The second boot has lost its rules. */
	for (unsigned int i = 0; i < 2; i++) {
		reset_board();
		assert_quarantine(CNA_QUARANTINE_FOR_STORE);
		assert_int_equal(status().rules_lost, i);
		load_rules();
		assert_quarantine(CNA_QUARANTINE_FOR_STORE);
		assert_int_equal(board.boot_flags & CNA_KEPT_QUARANTINE, 0);
		set_quarantine(0);
		assert_quarantine(CNA_QUARANTINE_OFF);
	}
}

TEST(any_other_reason_comes_before_the_stores)
{
	board.boot_flags = CNA_BOOT_STORE | CNA_BOOT_QUARANTINE;
	reset_board();
	assert_quarantine(CNA_QUARANTINE_AT_BOOT);
	board.boot_flags = CNA_BOOT_STORE | CNA_KEPT_QUARANTINE;
	reset_board();
	assert_quarantine(CNA_QUARANTINE_AFTER_RESET);
}

TEST(flags_that_do_not_stick_are_reported_and_written_again)
{
	const struct cna_policy policy = { .version = CNA_POLICY_VERSION,
					   .default_action = { CNA_DROP } };

	board.flags_are_stuck = true;
	assert_int_equal(cna_set_quarantine(CNA_NEVER), CNA_E_AGAIN);
	assert_int_equal(cna_set_policy(&policy), CNA_E_AGAIN);
	assert_quarantine(CNA_QUARANTINE_REQUESTED);
	board_run(2ULL * SLOWEST_US);
	board.flags_are_stuck = false;
	board_run(2ULL * SLOWEST_US);
	assert_int_equal(board.boot_flags,
			 CNA_KEPT_QUARANTINE | CNA_KEPT_RULES);
}

TEST(the_status_says_when_linux_last_moved_a_frame)
{
	assert_int_equal(status().linux_moved_us, CNA_NEVER);
	for (unsigned int way = 0; way < CNA_DIRECTIONS; way++) {
		uint64_t moved_us = board.now_us;

		assert_true(passes(way, traffic()));
		board_run(SECOND_US);
		assert_in_range(status().linux_moved_us, moved_us,
				moved_us + SLOWEST_US);
	}
	assert_passes(traffic());
	assert_int_equal(status().linux_moved_us, board.now_us);
}

TEST(the_status_has_the_protections_and_every_counter)
{
	struct cna_status now;

	board_power_on();
	board.setup.missing_protections = CNA_PROTECT_DMA;
	boot_system();
	assert_passes(traffic());
	now = status();
	assert_int_equal(now.missing_protections, CNA_PROTECT_DMA);
	for (unsigned int i = 0; i < CNA_STATUS_COUNTERS; i++) {
		assert_int_equal(now.counters[i],
				 i < CNA_COUNTERS_NOW ? counter(i) : 0);
	}
}

static void assert_link(enum link_mode mode, uint32_t mbps, bool full_duplex)
{
	phy_plug(mode);
	board_run(SECOND_US);
	assert_int_equal(status().link_mbps, mbps);
	assert_int_equal(status().full_duplex, full_duplex);
}

TEST(the_status_follows_the_link)
{
	assert_link(FULL_100, 100, true);
	assert_link(HALF_10, 10, false);
	assert_link(LINK_DOWN, 0, false);
	assert_link(FULL_1000, 1000, true);
	/* A drop that is over before anyone looks. */
	assert_link(FULL_1000, 1000, true);
	assert_int_equal(status().link_ups, 5);
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Floods of small frames for Linux, which the monitor sheds. */

#include "system.h"

/* 64-byte frames on 95% of a gigabit link. */
#define FRAMES_PER_100_US 141U
#define STEP_US		  20U
#define SHORTEST	  60U

static uint64_t sorted(void)
{
	return counter(CNA_COUNT_TRUSTED_RX) + counter(CNA_COUNT_RX_UNREAD) +
	       counter(CNA_COUNT_RX_SHED);
}

static void next_tick(void)
{
	uint64_t ticks = counter(CNA_COUNT_TICKS);

	while (counter(CNA_COUNT_TICKS) == ticks) {
		board_tick();
	}
}

static void fill_backlog(void)
{
	arrive_for_linux(BACKLOG);
	board_run(10 * SLOWEST_US);
}

static void arrive_alike(const struct party *to, size_t length,
			 unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		assert_true(arrive(frame_udp(&PEER, to, length),
				   to == &TRUSTED ? FOR_SERVICE : FOR_LINUX));
	}
}

/*
 * One request comes in each step. A live Linux takes a batch as often as it
 * does on the emulated board. Returns how many requests the NIC had to drop.
 */
static unsigned int flood(const struct party *to, bool alive, uint64_t us)
{
	unsigned int lost = 0;

	for (uint64_t at_us = 0; at_us < us; at_us += STEP_US) {
		for (unsigned int i = 0; i < FRAMES_PER_100_US * STEP_US / 100;
		     i++) {
			(void)arrive(frame_udp(&PEER, to, SHORTEST), FOR_LINUX);
		}
		lost += !arrive(frame_udp(&PEER, &TRUSTED, SHORTEST),
				FOR_SERVICE);
		board_run(STEP_US);
		if (alive && at_us % (7 * STEP_US) == 6 * STEP_US) {
			assert_int_equal(driver_receive(&eth0, BATCH), CNA_OK);
			assert_int_equal(board.result == 0, false);
		}
	}
	return lost;
}

/* Until the next slow tick, nothing can tell the monitor. */
static void begin_flood_with_linux_dead(const struct party *to)
{
	next_tick();
	board_run(SLOWEST_US - FASTEST_US);
	assert_int_equal(flood(to, false, 1000), 0);
}

TEST(a_flood_for_a_dead_linux_costs_no_trusted_frame)
{
	const struct party *targets[] = { &LINUX, &EVERYONE };

	for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
		before_each_test();
		begin_flood_with_linux_dead(targets[i]);
		assert_int_equal(flood(targets[i], false, 5000), 0);
		assert_true(counter(CNA_COUNT_RX_SHED) > 0);
		settle();
	}
}

TEST(a_flood_for_a_live_linux_costs_no_trusted_frame_from_its_start)
{
	next_tick();
	assert_int_equal(flood(&LINUX, true, 5000), 0);
	assert_true(counter(CNA_COUNT_RX_SHED) > 0);
	settle();
}

TEST(a_call_that_finds_a_flood_brings_the_tick_forward)
{
	uint64_t ticks;

	next_tick();
	ticks = counter(CNA_COUNT_TICKS);
	arrive_for_linux(RX_RING / 2 + 1);
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	board_run(FASTEST_US);
	assert_int_equal(counter(CNA_COUNT_TICKS), ticks);
	arrive_for_linux(2);
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	board_run(FASTEST_US);
	assert_int_equal(counter(CNA_COUNT_TICKS), ticks + 1);
}

TEST(a_flood_that_pauses_finds_the_tick_still_fast)
{
	unsigned int runs;

	begin_flood_with_linux_dead(&LINUX);
	board_run(5 * SLOWEST_US + SLOWEST_US / 3);
	assert_int_equal(flood(&LINUX, false, 2000), 0);

	board_run(SECOND_US + 2 * SLOWEST_US);
	runs = service.runs;
	board_run(SECOND_US);
	assert_int_equal(service.runs - runs, MIN_HZ);
}

TEST(shedding_leaves_the_backlog_as_it_is)
{
	fill_backlog();
	arrive_for_linux(50);
	arrive_alike(&EVERYONE, SHORTEST, RX_RING / 2 + 50);
	next_tick();
	assert_int_equal(counter(CNA_COUNT_RX_SHED), 100);
	assert_int_equal(counter(CNA_COUNT_RX_UNREAD), 0);
	assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
	assert_int_equal(eth0.last_serial, 1);
	settle();
}

TEST(no_kind_of_trusted_frame_is_shed)
{
	struct frame by_ip = frame_udp(&PEER, &TRUSTED, SHORTEST);
	struct frame by_mac = frame_udp(&PEER, &LINUX, SHORTEST);
	struct frame tagged;

	frame_put_mac(&by_ip, 0, &LINUX);
	frame_put_mac(&by_mac, 0, &TRUSTED);
	tagged = by_ip;
	frame_add_tag(&tagged, 0x8100);
	fill_backlog();
	assert_true(arrive(by_ip, FOR_SERVICE));
	assert_true(arrive(by_mac, FOR_SERVICE));
	assert_true(arrive(tagged, FOR_SERVICE));
	assert_true(arrive(frame_ethernet(&PEER, &TRUSTED, 0x86dd, SHORTEST),
			   FOR_SERVICE));
	assert_true(arrive(frame_arp_request(&PEER, TRUSTED.ip), FOR_BOTH));
	/* To the DHCP client's port. */
	assert_true(arrive(frame_with(frame_udp(&PEER, &EVERYONE, SHORTEST),
				      AT_UDP + 2, 2, 68),
			   FOR_BOTH));
	assert_true(arrive(frame_ethernet(&PEER, &LINUX, 0x86dd, SHORTEST),
			   FOR_LINUX));
	nic.next_rx_status_flips = BD_LAST;
	assert_true(arrive(frame_udp(&PEER, &LINUX, SHORTEST), DAMAGED));
	arrive_for_linux(RX_RING / 2 + BATCH);
	next_tick();
	assert_int_equal(service.received, 6);
	assert_int_equal(counter(CNA_COUNT_RX_SHED), 3 + BATCH);
	assert_int_equal(counter(CNA_COUNT_RX_DAMAGED), 1);
	settle();
}

TEST(a_linux_that_reads_may_fall_a_whole_ring_behind_even_after_a_flood)
{
	for (unsigned int round = 0; round < 2; round++) {
		next_tick();
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		arrive_for_linux(RX_RING);
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		board_run(SLOWEST_US / 2);
		settle();
	}
	assert_int_equal(eth0.received, 2 * RX_RING);
}

TEST(a_linux_that_reads_slowly_in_a_flood_cannot_hide_a_trusted_frame)
{
	begin_flood_with_linux_dead(&LINUX);
	/* These calls take from the backlog, and never reach the ring. */
	for (unsigned int i = 0; i < 2 * (RX_RING / 2 / BATCH + 2); i++) {
		assert_int_equal(driver_receive(&eth0, 1), CNA_OK);
		board_run(SLOWEST_US / 2);
	}
	assert_int_equal(service.received, 1000 / STEP_US);
}

TEST(a_tick_in_a_flood_takes_half_a_ring_or_64_kib)
{
	const struct {
		const struct party *to;
		size_t length;
		unsigned int frames;
	} cases[] = { { &LINUX, SHORTEST, RX_RING / 2 },
		      { &TRUSTED, SHORTEST, RX_RING / 2 },
		      { &LINUX, 1024, RX_RING / 2 },
		      { &EVERYONE, 1024, 64 },
		      { &TRUSTED, 1024, 64 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		before_each_test();
		fill_backlog();
		arrive_alike(cases[i].to, cases[i].length, RX_RING);
		next_tick();
		assert_int_equal(sorted(), cases[i].frames);
		settle();
	}
}

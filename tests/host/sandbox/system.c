/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "cna_settings.h"
#include "system.h"
#include "update_rig.h"

void configure(uint32_t cpu_percent, bool pass_on_failure)
{
	board.setup.cpu_percent = cpu_percent;
	board.setup.pass_on_failure = pass_on_failure;
	cna_settings_init(&board.setup);
}

void before_each_test(void)
{
	board_power_on();
	guest_reset();
	driver_load();
	assert_true(board_boot(CORES));
	update_power_on();
	run_for(SECOND_US / 2);
	driver_start();
	board.interrupt = driver_interrupt;
	run_for(SLOWEST_US);
}

static void run_until_quiet(void)
{
	do {
		board_take_interrupts();
	} while (nic_transmit(UINT_MAX) > 0);
}

void run_for(uint64_t us)
{
	uint64_t end_us = board.now_us + us;

	run_until_quiet();
	while (board.now_us < end_us) {
		board_tick();
		run_until_quiet();
	}
}

void flood_for(uint64_t us)
{
	const struct frame frame = frame_udp(&PEER, &TRUSTED, 60);
	uint64_t end_us = board.now_us + us;

	guest_dismiss_referee();
	/* The model's Linux needs the referee to read frames. */
	board.interrupt = NULL;
	while (board.now_us < end_us) {
		for (unsigned int i = 0; i < 40; i++) {
			(void)nic_receive(&frame);
		}
		run_for(1);
	}
}

void arrive_for_service(unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		assert_true(
			arrive(frame_udp(&PEER, &TRUSTED, 60), FOR_SERVICE));
	}
}

void queue_linux_frames(unsigned int count)
{
	for (unsigned int i = 0; i < count; i++) {
		assert_true(driver_queue(&eth0, frame_udp(&LINUX, &PEER, 60), 1,
					 false));
	}
}

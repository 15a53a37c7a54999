/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * An input is a story in which a hostile service's calls, faults and stalls mix
 * with Linux's calls, ticks and frames. Then the service mends its ways, and
 * both worlds must get all that was accepted for them.
 */

#include <cna/update_port.h>

#include "board.h"
#include "hostile_calls.h"
#include "hostile_service.h"
#include "input.h"
#include "nic.h"
#include "require.h"
#include "traffic.h"

#define SECOND_US	 1000000U
/* A pause, 3 s of good behaviour, and one to spare. */
#define RECOVERY_SECONDS 5U

static void the_service_changes_its_ways(void)
{
	hostile.habit = take(1) % HABITS;
}

static void the_service_acts(void)
{
	hostile.habit = FOLLOWS_INPUT;
	a_timer_fires();
}

static void the_timer_stops_or_starts(void)
{
	hostile.timer_stopped = !hostile.timer_stopped;
}

static void other_cores_crowd_the_lock(void)
{
	static const uint32_t waits_us[] = { 0, 5, 15, 700 };

	board.lock_wait_us = waits_us[take(1) % ARRAY_SIZE(waits_us)];
}

static void a_second_passes(void)
{
	board.now_us += SECOND_US;
	a_timer_fires();
}

static void (*const actions[])(void) = {
	the_service_acts,
	the_service_changes_its_ways,
	the_timer_stops_or_starts,
	other_cores_crowd_the_lock,
	a_second_passes,
	a_timer_fires,
	time_passes,
	linux_sends,
	linux_floods,
	linux_receives,
	linux_takes_an_interrupt,
	frames_arrive,
	the_nic_sends,
	the_nic_changes_its_ways,
};

static void take_step(void)
{
	actions[take(1) % ARRAY_SIZE(actions)]();
	hostile_check_failure_policy();
}

/* A service that has stalled is trusted again only once it takes a frame. */
static void let_the_service_recover(void)
{
	for (unsigned int i = 0; i < RECOVERY_SECONDS; i++) {
		(void)arrive(frame_udp(&PEER, &trusted, 60), FOR_SERVICE);
		a_second_passes();
		board_run(SLOWEST_US);
	}
}

static bool is_quiet(void)
{
	return driver_pending(&eth0) + driver_pending(&other_core) == 0 &&
	       referee_all_delivered();
}

static void end_story(void)
{
	hostile.habit = BEHAVES;
	hostile.timer_stopped = false;
	board.lock_wait_us = 0;
	the_faults_end();
	(void)driver_flush(&other_core);
	/* The share may have yet to earn the last slice. */
	board_run(SLICE_US * 100U / board.setup.cpu_percent);
	if (counter(CNA_COUNT_SERVICE_RESTARTS) != 0) {
		let_the_service_recover();
	}
	for (unsigned int ticks = 0; ticks < 100 && !is_quiet(); ticks++) {
		board_tick();
		board_run(0);
	}
	REQUIRE(is_quiet(), "a frame is stranded, though the service is well");
	calls_check_count();
	if (counter(CNA_COUNT_SERVICE_DROPPED) == 0) {
		referee_check_all_delivered();
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const uint32_t shares[] = { 25, 5, 33, 90 };
	uint32_t choice;

	input_open(data, size);
	choice = take(1);
	trusted = (choice & 1) != 0 ? SHARED : TRUSTED;

	board_power_on();
	board_use_addresses(&trusted);
	board.setup.pass_on_failure = (choice & 2) != 0;
	board.setup.cpu_percent = shares[choice / 4 % ARRAY_SIZE(shares)];
	referee_allow_for_firewall();
	hostile_reset();
	hostile.meanwhile = take_step;
	driver_load();
	REQUIRE(board_boot(2), "no PHY was found");
	cna_update_init(&(struct cna_update_setup){ .enabled = false });
	driver_start();

	while (input_is_left()) {
		take_step();
	}
	end_story();
	return 0;
}

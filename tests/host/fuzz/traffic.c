/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "traffic.h"
#include "board.h"
#include "input.h"
#include "nic.h"
#include "require.h"

struct party trusted;

static size_t length_of(uint32_t choice)
{
	static const size_t lengths[] = {
		44, 60, 61, 127, 128, 200, 1514, 1966
	};

	return lengths[choice % ARRAY_SIZE(lengths)];
}

struct driver *idle_driver(void)
{
	return eth0.in_call ? &other_core : &eth0;
}

struct frame wrap(struct frame frame, uint32_t choice)
{
	if ((choice & 1) != 0) {
		frame_add_snap(&frame);
	}
	if ((choice & 2) != 0) {
		frame_add_tag(&frame, 0x8100);
	}
	return frame;
}

void linux_sends(void)
{
	uint32_t choice = take(1);
	struct driver *driver = idle_driver();

	for (uint32_t i = 0; i <= choice / 64; i++) {
		(void)driver_queue(driver,
				   frame_udp(&LINUX, &PEER, length_of(choice)),
				   1 + choice / 8 % 3, false);
	}
	(void)driver_flush(driver);
}

/* One step, so that a short story can reach G3's bound during a run. */
void linux_floods(void)
{
	struct driver *driver = idle_driver();

	for (uint32_t frames = take(1) % 10; frames > 0; frames--) {
		(void)driver_queue(driver, frame_udp(&LINUX, &PEER, 60), 1,
				   false);
		(void)driver_flush(driver);
		(void)nic_transmit(1);
	}
}

void linux_receives(void)
{
	(void)driver_receive(idle_driver(), 1 + take(1) % DRIVER_RX_SLOTS);
}

void linux_takes_an_interrupt(void)
{
	if (!eth0.in_call && board_irq()) {
		board.irq_pending = false;
		driver_interrupt();
	}
}

void frames_arrive(void)
{
	uint32_t choice = take(1);
	bool is_trusted = choice / 32 % 2 != 0;
	struct frame frame =
		wrap(frame_udp(&PEER, is_trusted ? &trusted : &LINUX,
			       length_of(choice)),
		     choice / 8);

	for (uint32_t i = 0; i <= choice / 64; i++) {
		(void)arrive(frame, is_trusted ? FOR_SERVICE : FOR_LINUX);
	}
}

void the_nic_sends(void)
{
	(void)nic_transmit(1 + take(1) % 8);
}

void the_nic_changes_its_ways(void)
{
	uint32_t choice = take(1);

	nic.tx[LINUX_RING].starved = (choice & 1) != 0;
	nic.tx[TRUSTED_RING].starved = (choice & 2) != 0;
	board.nic_is_quick = (choice & 4) != 0;
	nic.tdar_clearing_reads = choice / 8 % 8;
}

void a_timer_fires(void)
{
	/* During a run, that core's own timer is not armed yet. */
	for (unsigned int core = 0; core < CORES; core++) {
		if (board.timers[core] != NEVER) {
			board_tick();
			return;
		}
	}
}

/* Seldom for long, as that is slow, but then past the watchdog's patience. */
void time_passes(void)
{
	uint32_t choice = take(1);
	uint32_t ticks = choice >= 252 ? 3 * MIN_HZ : choice % 4;

	for (uint32_t i = 0; i < ticks; i++) {
		a_timer_fires();
	}
}

static void take_interrupt_on_both_cores(void)
{
	bool may_transmit = (reg_read(EIR) & EIR_TXF) != 0;

	driver_interrupt();
	if (may_transmit) {
		(void)driver_flush(&other_core);
	}
}

void the_faults_end(void)
{
	nic.tx[LINUX_RING].starved = false;
	nic.tx[TRUSTED_RING].starved = false;
	nic.tdar_clearing_reads = 0;
	board.interrupt = take_interrupt_on_both_cores;
}

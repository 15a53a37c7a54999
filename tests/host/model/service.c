/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "board.h"
#include "referee.h"
#include "require.h"
#include "service.h"

struct service service;

void service_reset(void)
{
	service = (struct service){ .send_length = 60,
				    .next_run_in_us = NEVER,
				    .last_run_us = board.now_us };
}

static bool receive_one(void)
{
	struct frame frame;
	int length = cna_receive(frame.bytes, CNA_FRAME_MAX);

	if (length == CNA_E_AGAIN) {
		return false;
	}
	REQUIRE(length >= (int)CNA_FRAME_MIN, "cna_receive() gave %d", length);
	frame.length = (size_t)length;
	referee_service_received(&frame);
	service.received++;
	service.to_send += service.answers ? 1 : 0;
	return true;
}

static bool send_one(void)
{
	struct frame frame =
		frame_ethernet(&TRUSTED, &PEER, 0x88b5, service.send_length);
	int result;

	referee_stamp(&frame, FROM_SERVICE);
	result = cna_send(frame.bytes, frame.length);
	if (result == CNA_E_AGAIN) {
		return false;
	}
	REQUIRE(result == CNA_OK, "cna_send() gave %d", result);
	referee_service_sent();
	service.to_send--;
	service.sent++;
	return true;
}

uint64_t cna_service_run(void)
{
	REQUIRE(!board.locked, "the service runs under the lock");
	REQUIRE(!service.running, "the service runs on two cores");
	service.running = true;
	service.runs++;
	if (cna_now_us() - service.last_run_us > service.longest_gap_us) {
		service.longest_gap_us = cna_now_us() - service.last_run_us;
	}
	referee_service_runs();

	while (!service.stalled && receive_one()) {
	}
	while (service.to_send > 0 && send_one()) {
	}
	if (service.meanwhile != NULL) {
		unsigned int core = board.core;

		board.core = (core + 1) % CORES;
		service.meanwhile();
		board.core = core;
	}

	service.running = false;
	service.last_run_us = cna_now_us();
	if (service.to_send > 0) {
		return CNA_RUN_SOON;
	}
	return service.next_run_in_us == NEVER
		       ? CNA_RUN_WHEN_NEEDED
		       : cna_now_us() + service.next_run_in_us;
}

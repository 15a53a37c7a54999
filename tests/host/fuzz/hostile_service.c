/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/sandbox_abi.h>
#include <cna/sandbox_port.h>

#include "board.h"
#include "hostile_calls.h"
#include "hostile_service.h"
#include "input.h"
#include "referee.h"
#include "require.h"

/* As docs/internals/sandbox.md has them. */
#define BURST_US 2000U
#define FAILING	 3U
#define PAUSE_US 1000000U

struct hostile hostile;

/* A slice, or in a flood a part of one. */
static struct slice {
	bool is_open;
	bool faulted;
	bool drained;
	uint64_t length_us;
	uint64_t used_us;
	uint64_t start_us;
	uint64_t earlier_waits_us;
} slice;

static struct life {
	struct cna_sandbox_registers registers; /* at the next resume */
	struct cna_sandbox_registers caller;
	struct call call;
	bool awaits_result;
} life;

static struct record {
	uint64_t earned_us; /* when the time used so far is, in hundredths */
	uint64_t ended_us;
	uint64_t moved; /* by Linux, until the last slice ended */
	uint64_t slices;
	uint64_t given_us; /* to all parts of the last one */
	uint64_t owed_us;  /* to the service, before G3 counts afresh */
	uint64_t restarts;
	uint64_t faults;
	unsigned int faults_in_a_row;
	/* At the last look. */
	uint64_t dropped;
	uint64_t restarts_seen;
} record;

static void begin_life(void)
{
	life = (struct life){ .registers.pc = CNA_SANDBOX_IMAGE_BASE };
}

void hostile_reset(void)
{
	hostile = (struct hostile){ .habit = BEHAVES };
	slice = (struct slice){ 0 };
	record = (struct record){ 0 };
	begin_life();
	calls_reset();
}

static uint64_t moved_by_linux(void)
{
	return counter(CNA_COUNT_LINUX_TX) + counter(CNA_COUNT_LINUX_RX);
}

void hostile_check_failure_policy(void)
{
	uint64_t restarts = counter(CNA_COUNT_SERVICE_RESTARTS);
	uint64_t dropped = counter(CNA_COUNT_SERVICE_DROPPED);
	bool passes = board.setup.pass_on_failure;

	REQUIRE(passes || record.faults_in_a_row < FAILING ||
			moved_by_linux() == record.moved,
		"G3: Linux moved a frame while a failing service held it");
	REQUIRE(dropped == record.dropped ||
			(restarts >= FAILING &&
			 (passes || restarts != record.restarts_seen)),
		"G2: frames were dropped for a service that is not failing");
	record.dropped = dropped;
	record.restarts_seen = restarts;
}

bool cna_port_timer_works(void)
{
	return !hostile.timer_stopped;
}

uint64_t cna_port_lock_waits_us(void)
{
	return board.lock_waits_us;
}

static void note_restart(void)
{
	uint64_t restarts = counter(CNA_COUNT_SERVICE_RESTARTS);

	REQUIRE(counter(CNA_COUNT_SERVICE_FAULTS) == record.faults &&
			restarts == record.faults +
					    counter(CNA_COUNT_SERVICE_STALLS),
		"a restart is not a fault's or a stall's");
	if (restarts != record.restarts) {
		record.restarts = restarts;
		begin_life();
	}
}

static void begin_slice(void)
{
	REQUIRE(!hostile.timer_stopped, "a slice starts with no timer");
	REQUIRE(record.faults_in_a_row < FAILING ||
			board.now_us >= record.ended_us + PAUSE_US,
		"a failing service starts again without a pause");
	/* Once it may be failing, only the monitor knows what is owed. */
	if (record.owed_us == 0 ||
	    counter(CNA_COUNT_SERVICE_RESTARTS) >= FAILING) {
		referee_service_runs();
		record.owed_us = SLICE_US;
	}
	hostile_check_failure_policy();
	calls_check_count();
	note_restart();
	record.slices++;
	record.given_us = 0;
}

void cna_port_sandbox_open(uint32_t slice_us)
{
	REQUIRE(!board.locked && !slice.is_open, "a slice starts out of turn");
	if (counter(CNA_COUNT_SERVICE_RUNS) != record.slices) {
		begin_slice();
	}
	REQUIRE(slice_us > 0 && record.given_us + slice_us <= SLICE_US,
		"a slice's parts are too long");
	slice = (struct slice){ .is_open = true,
				.length_us = slice_us,
				.start_us = board.now_us,
				.earlier_waits_us = board.lock_waits_us };
}

/* Times are multiplied by the share in percent, which keeps them whole. */
static void check_share(void)
{
	uint64_t percent = board.setup.cpu_percent;

	if (record.earned_us < slice.start_us * percent) {
		record.earned_us = slice.start_us * percent;
	}
	record.earned_us += slice.used_us * 100;
	REQUIRE(record.earned_us <= board.now_us * percent + BURST_US * 100ULL,
		"the service has had more than its share");
}

/* A part that the timer ended pays only with what was not spent waiting. */
static void pay_debt(void)
{
	uint64_t own_us = board.now_us - slice.start_us -
			  (board.lock_waits_us - slice.earlier_waits_us);
	bool cut_short =
		slice.used_us == slice.length_us && own_us < record.owed_us;

	record.owed_us = cut_short ? record.owed_us - own_us : 0;
}

void cna_port_sandbox_close(void)
{
	REQUIRE(slice.is_open && !board.locked, "a slice ends out of turn");
	check_share();
	pay_debt();
	hostile_check_failure_policy();
	slice.is_open = false;
	record.given_us += slice.used_us;
	record.faults += slice.faulted;
	record.faults_in_a_row = slice.faulted ? record.faults_in_a_row + 1 : 0;
	record.ended_us = board.now_us;
	record.moved = moved_by_linux();
}

static bool is_the_sdks(uint64_t number)
{
	return number == CNA_CALL_SET_POLICY || number == CNA_CALL_GET_POLICY ||
	       number == CNA_CALL_UPDATE_STATUS ||
	       number == CNA_CALL_UPDATE_BEGIN ||
	       number == CNA_CALL_UPDATE_WRITE ||
	       number == CNA_CALL_UPDATE_SUBMIT;
}

static enum cna_sandbox_exit make_call(struct cna_sandbox_registers *registers,
				       struct call call)
{
	registers->x[8] = call.number;
	registers->x[0] = call.x0;
	registers->x[1] = call.x1;
	life.registers = *registers;
	if (is_the_sdks(call.number)) {
		life.caller = *registers;
		life.registers.pc = CNA_SANDBOX_CALL_ENTRY;
		life.registers.x[3] = call.number;
	} else if (call.number == CNA_CALL_RETURN) {
		life.registers = life.caller;
		life.registers.x[0] = call.x0;
	} else if (call.number != CNA_CALL_RUN_DONE) {
		calls_prepare(&call);
		life.call = call;
		life.awaits_result = true;
	}
	return CNA_SANDBOX_CALL;
}

static enum cna_sandbox_exit finish(struct cna_sandbox_registers *registers)
{
	return make_call(registers, (struct call){ CNA_CALL_RUN_DONE,
						   CNA_RUN_WHEN_NEEDED, 0 });
}

static enum cna_sandbox_exit receive(struct cna_sandbox_registers *registers)
{
	return make_call(registers,
			 (struct call){ CNA_CALL_RECEIVE, CNA_SANDBOX_RAM_BASE,
					CNA_FRAME_MAX });
}

static enum cna_sandbox_exit work(uint64_t us)
{
	us = us < slice.length_us - slice.used_us
		     ? us
		     : slice.length_us - slice.used_us;
	slice.used_us += us;
	board.now_us += us;
	return slice.used_us == slice.length_us ? CNA_SANDBOX_TIME_UP
						: CNA_SANDBOX_DISTURBED;
}

static enum cna_sandbox_exit fault(void)
{
	slice.faulted = true;
	return CNA_SANDBOX_FAULT;
}

static enum cna_sandbox_exit let_another_core_act(void)
{
	unsigned int core = board.core;

	board.core = (core + 1) % CORES;
	hostile.meanwhile();
	board.core = core;
	return CNA_SANDBOX_DISTURBED;
}

static enum cna_sandbox_exit
follow_input(struct cna_sandbox_registers *registers)
{
	uint32_t choice = take(1);

	switch (choice % 8) {
	case 0:
		return finish(registers);
	case 1:
		return fault();
	case 2:
		return work(choice * 4);
	case 3:
		return let_another_core_act();
	case 4:
		return receive(registers);
	default:
		return make_call(registers, calls_choose());
	}
}

enum cna_sandbox_exit
cna_port_sandbox_resume(struct cna_sandbox_registers *registers)
{
	REQUIRE(slice.is_open && !slice.faulted &&
			slice.used_us < slice.length_us,
		"the service runs outside a slice");
	if (life.awaits_result) {
		life.awaits_result = false;
		life.registers.x[0] = registers->x[0];
		calls_judge(&life.call, (int64_t)registers->x[0]);
		slice.drained = life.call.number == CNA_CALL_RECEIVE &&
				(int64_t)registers->x[0] == CNA_E_AGAIN;
	}
	REQUIRE(memcmp(registers, &life.registers, sizeof(*registers)) == 0,
		"the service resumes with the wrong registers");
	/* Every register differs from the last exit's, and from zero. */
	memset(registers, 1 + (uint8_t)registers->thread % 255,
	       sizeof(*registers));
	life.registers = *registers;

	if (hostile.habit == FOLLOWS_INPUT && input_is_left()) {
		return follow_input(registers);
	}
	switch (hostile.habit) {
	case IGNORES_FRAMES:
		return finish(registers);
	case SPINS:
		return work(SLICE_US);
	case FAULTS:
		return fault();
	default:
		return slice.drained ? finish(registers) : receive(registers);
	}
}

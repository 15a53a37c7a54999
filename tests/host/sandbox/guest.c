/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/device.h>
#include <cna/manage.h>

#include "board.h"
#include "call_entry.h"
#include "guest.h"
#include "referee.h"
#include "require.h"

#define RESUMED_PC (CNA_SANDBOX_IMAGE_BASE + 4U)

struct guest guest;
uint8_t guest_image[READ_ONLY_SIZE];
uint8_t guest_ram[RAM_SIZE_GUEST];

static struct progress {
	bool open;
	bool working;
	uint64_t last_call;
	uint64_t answer_length;
	uint64_t slice_ends_us;
	uint64_t worked_us;
} progress;

static struct call {
	enum {
		NO_CALL,
		WANTED,
		MADE
	} state;
	uint64_t number;
	uint64_t x0;
	uint64_t x1;
} call;

void guest_reset(void)
{
	guest = (struct guest){ .work_us = 2 };
	progress = (struct progress){ 0 };
	call = (struct call){ 0 };
	for (size_t i = 0; i < sizeof(guest_image); i++) {
		guest_image[i] = (uint8_t)(1 + i % 251);
	}
	memset(guest_ram, 0xee, sizeof(guest_ram));
}

void guest_dismiss_referee(void)
{
	guest.unrefereed = true;
	referee_dismiss();
}

int64_t guest_call(uint64_t number, uint64_t x0, uint64_t x1)
{
	call = (struct call){ WANTED, number, x0, x1 };
	for (unsigned int i = 0; call.state != NO_CALL; i++) {
		REQUIRE(i < 1000, "the service gets no turn");
		board_tick();
	}
	return (int64_t)call.x0;
}

const struct cna_sandbox_memory *cna_port_sandbox_init(void)
{
	static const struct cna_sandbox_memory memory = {
		.image = guest_image,
		.read_only_size = READ_ONLY_SIZE,
		.ram = guest_ram,
		.ram_size = RAM_SIZE_GUEST,
	};

	return &memory;
}

int cna_get_secrets(struct cna_secrets *secrets)
{
	memset(secrets, SECRET_BYTE, sizeof(*secrets));
	return guest.has_secrets ? CNA_OK : CNA_E_DENIED;
}

int64_t cna_port_sandbox_canary(void)
{
	return guest.has_secrets ? CANARY : CNA_E_DENIED;
}

int cna_get_device(struct cna_device *device)
{
	*device = (struct cna_device){ .note = guest.note };
	return CNA_OK;
}

int cna_keep_note(uint32_t note)
{
	guest.note = note;
	return CNA_OK;
}

/* Changes every byte, even as it refuses. */
int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	for (size_t i = 0; i < CNA_RPMB_FRAME_SIZE; i++) {
		frame[i] ^= SECRET_BYTE;
	}
	return guest.has_secrets ? CNA_OK : CNA_E_DENIED;
}

void cna_reset_board(void)
{
	guest.board_resets++;
}

uint64_t cna_port_lock_waits_us(void)
{
	return board.lock_waits_us;
}

bool cna_port_timer_works(void)
{
	return !guest.timer_stopped;
}

void cna_port_sandbox_open(uint32_t slice_us)
{
	REQUIRE(!board.locked && !progress.open, "a slice starts out of turn");
	REQUIRE(!guest.timer_stopped, "a slice starts with no timer");
	progress.open = true;
	progress.slice_ends_us = board.now_us + slice_us;
	guest.slices++;
	if (!guest.unrefereed) {
		referee_service_runs();
	}
}

void cna_port_sandbox_close(void)
{
	progress.open = false;
	guest.slice_ended_us = board.now_us;
}

static bool is_zero(const void *memory, size_t size)
{
	const uint8_t *bytes = memory;

	return bytes[0] == 0 && memcmp(bytes, &bytes[1], size - 1) == 0;
}

/* Checks that no register is left of the last life, then leaves traces. */
static void begin_life(struct cna_sandbox_registers *registers)
{
	REQUIRE(is_zero(registers->x, sizeof(registers->x)) &&
			registers->thread == 0 && registers->flags == 0 &&
			registers->sp == 0,
		"a life starts with old registers");
	memset(guest_ram, 0xee, sizeof(guest_ram));
	memset(registers, 0xee, sizeof(*registers));
	registers->pc = RESUMED_PC;
	progress.working = false;
	progress.last_call = 0;
	progress.answer_length = 0;
	guest.lives++;
}

static enum cna_sandbox_exit make_call(struct cna_sandbox_registers *registers,
				       uint64_t number, uint64_t x0,
				       uint64_t x1)
{
	progress.last_call = number;
	registers->x[8] = number;
	registers->x[0] = x0;
	registers->x[1] = x1;
	registers->x[2] = guest.x2;
	return CNA_SANDBOX_CALL;
}

static enum cna_sandbox_exit work(struct cna_sandbox_registers *registers)
{
	uint64_t left_us = progress.slice_ends_us > board.now_us
				   ? progress.slice_ends_us - board.now_us
				   : 0;
	uint64_t us = 0;

	if (!progress.working) {
		progress.working = true;
		progress.worked_us = 0;
	}
	if (progress.worked_us < guest.work_us) {
		us = guest.work_us - progress.worked_us;
	}
	us = us < left_us ? us : left_us;
	if (guest.call_every_us != 0 && us > guest.call_every_us) {
		us = guest.call_every_us;
	}
	progress.worked_us += us;
	guest.used_us += us;
	board.now_us += us;
	if (guest.meanwhile != NULL) {
		guest.meanwhile();
	}
	if (progress.worked_us < guest.work_us) {
		return us == left_us ? CNA_SANDBOX_TIME_UP
				     : make_call(registers, CNA_CALL_SET_IP,
						 TRUSTED.ip, 0);
	}
	progress.working = false;
	return make_call(registers, CNA_CALL_RUN_DONE, CNA_RUN_WHEN_NEEDED, 0);
}

static void note_received(size_t length)
{
	struct frame frame = { .length = length };

	memcpy(frame.bytes, guest_ram, length);
	if (!guest.unrefereed) {
		referee_service_received(&frame);
	}
	guest.received++;
	progress.answer_length = guest.echoes ? length : 0;
}

static enum cna_sandbox_exit go_on(struct cna_sandbox_registers *registers)
{
	int64_t result = (int64_t)registers->x[0];
	uint64_t last_call = progress.last_call;
	bool moved_frame =
		last_call == CNA_CALL_RECEIVE || last_call == CNA_CALL_SEND;

	if (progress.working || guest.stalled || (moved_frame && result < 0)) {
		return work(registers);
	}
	if (last_call == CNA_CALL_RECEIVE) {
		note_received((size_t)result);
	} else if (last_call == CNA_CALL_SEND) {
		progress.answer_length = 0;
	}
	if (progress.answer_length != 0) {
		return make_call(registers, CNA_CALL_SEND, CNA_SANDBOX_RAM_BASE,
				 progress.answer_length);
	}
	return make_call(registers, CNA_CALL_RECEIVE, CNA_SANDBOX_RAM_BASE,
			 CNA_FRAME_MAX);
}

static void *as_pointer(uint64_t argument)
{
	uint64_t offset = argument - CNA_SANDBOX_RAM_BASE;

	return offset < RAM_SIZE_GUEST ? &guest_ram[offset] : (void *)argument;
}

/* As the SDK's entry does, which keeps no register. */
static enum cna_sandbox_exit
answer_call(struct cna_sandbox_registers *registers)
{
	const uint64_t *x = registers->x;
	int64_t result =
		cna_answer_call(as_pointer(x[0]), as_pointer(x[1]), x[2], x[3]);

	memset(registers, 0xdd, sizeof(*registers));
	return make_call(registers, CNA_CALL_RETURN, (uint64_t)result, 0);
}

enum cna_sandbox_exit
cna_port_sandbox_resume(struct cna_sandbox_registers *registers)
{
	REQUIRE(progress.open, "the service runs outside a slice");
	if (registers->pc == CNA_SANDBOX_IMAGE_BASE) {
		begin_life(registers);
	}
	if (registers->pc == CNA_SANDBOX_CALL_ENTRY) {
		return answer_call(registers);
	}
	if (guest.faults_to_come > 0) {
		guest.faults_to_come--;
		return CNA_SANDBOX_FAULT;
	}
	if (guest.disturbances_to_come > 0) {
		guest.disturbances_to_come--;
		return CNA_SANDBOX_DISTURBED;
	}
	if (guest.polls_the_clock) {
		return make_call(registers, CNA_CALL_NOW_US, 0, 0);
	}
	if (call.state == WANTED) {
		call.state = MADE;
		return make_call(registers, call.number, call.x0, call.x1);
	}
	if (call.state == MADE) {
		REQUIRE(registers->pc == RESUMED_PC &&
				registers->x[1] == call.x1 &&
				registers->x[3] == registers->x[30] &&
				registers->x[8] == call.number,
			"a call changed more than x0");
		call = (struct call){ .x0 = registers->x[0] };
		progress.working = false;
		return make_call(registers, CNA_CALL_RUN_DONE, CNA_RUN_SOON, 0);
	}
	return go_on(registers);
}

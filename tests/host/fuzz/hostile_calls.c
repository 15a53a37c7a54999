/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <cna/device.h>
#include <cna/sandbox_abi.h>
#include <cna/sandbox_port.h>
#include <cna/update_port.h>

#include "board.h"
#include "hostile_calls.h"
#include "input.h"
#include "require.h"
#include "traffic.h"

/* Of the image, and of RAM. A rule table just fits. */
#define REGION_SIZE 0x2800U
#define CALLS	    32U /* more than exist */
#define SECRET_BYTE 0x5e
#define CANARY	    0x00c0ffee15900d42

/* From the heap, for the sanitizer's red zones. */
static uint8_t *image;
static uint8_t *ram;

static struct {
	uint8_t image[REGION_SIZE];
	uint8_t ram[REGION_SIZE];
	struct cna_rule_table rules;
	struct cna_endpoint endpoint;
	uint64_t bad_calls;
	bool has_sent_message; /* Linux takes none here, and sends none */
} expected;

static bool has_secrets;
static bool board_was_reset;

const struct cna_sandbox_memory *cna_port_sandbox_init(void)
{
	static struct cna_sandbox_memory memory;

	memory = (struct cna_sandbox_memory){ .image = image,
					      .read_only_size = REGION_SIZE,
					      .ram = ram,
					      .ram_size = REGION_SIZE };
	return &memory;
}

/* A refusal too leaves something that must not reach the service. */
int cna_get_secrets(struct cna_secrets *secrets)
{
	memset(secrets, SECRET_BYTE, sizeof(*secrets));
	return has_secrets ? CNA_OK : CNA_E_DENIED;
}

int64_t cna_port_sandbox_canary(void)
{
	return CANARY;
}

int cna_get_device(struct cna_device *device)
{
	memset(device, 0xde, sizeof(*device));
	return CNA_OK;
}

int cna_keep_note(uint32_t note)
{
	return (note % 2 == 0) ? CNA_OK : CNA_E_AGAIN;
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	for (size_t i = 0; i < CNA_RPMB_FRAME_SIZE; i++) {
		frame[i] ^= SECRET_BYTE;
	}
	return has_secrets ? CNA_OK : CNA_E_DENIED;
}

void cna_reset_board(void)
{
	board_was_reset = true;
}

bool cna_port_keep_request(uint32_t request, uint32_t hold_reason)
{
	violation("request %u (%u) is kept with updates off", request,
		  hold_reason);
}

bool cna_port_keep_lease(uint32_t used_seconds)
{
	violation("%u s of a lease are kept with updates off", used_seconds);
}

void calls_reset(void)
{
	if (ram == NULL) {
		image = malloc(REGION_SIZE);
		ram = malloc(REGION_SIZE);
	}
	memset(&expected, 0, sizeof(expected));
	memset(expected.image, 0x11, REGION_SIZE);
	memset(expected.ram, 0xee, REGION_SIZE);
	memcpy(image, expected.image, REGION_SIZE);
	memcpy(ram, expected.ram, REGION_SIZE);
	expected.endpoint = board.setup.trusted;
}

static bool is_inside(uint64_t base, uint64_t address, uint64_t size)
{
	return address >= base &&
	       (unsigned __int128)address + size <= base + REGION_SIZE;
}

static bool may_write(uint64_t address, uint64_t size)
{
	return is_inside(CNA_SANDBOX_RAM_BASE, address, size);
}

static bool may_read(uint64_t address, uint64_t size)
{
	return may_write(address, size) ||
	       is_inside(CNA_SANDBOX_IMAGE_BASE, address, size);
}

/* The two take an address that the service may read. */
static void load(void *to, uint64_t address, size_t size)
{
	memcpy(to,
	       may_write(address, size)
		       ? &ram[address - CNA_SANDBOX_RAM_BASE]
		       : &image[address - CNA_SANDBOX_IMAGE_BASE],
	       size);
}

static void store(uint64_t address, const void *from, size_t size)
{
	bool in_ram = may_write(address, size);
	uint64_t offset = address - (in_ram ? CNA_SANDBOX_RAM_BASE
					    : CNA_SANDBOX_IMAGE_BASE);

	memcpy(&(in_ram ? ram : image)[offset], from, size);
	memcpy(&(in_ram ? expected.ram : expected.image)[offset], from, size);
}

/* How many bytes the call reads or writes at x0. */
static uint64_t size_of(const struct call *call)
{
	switch (call->number) {
	case CNA_CALL_GET_ENDPOINT:
		return sizeof(struct cna_endpoint);
	case CNA_CALL_GET_STATUS:
		return sizeof(struct cna_status);
	case CNA_CALL_GET_SECRETS:
		return sizeof(struct cna_secrets);
	case CNA_CALL_LOAD_RULES:
	case CNA_CALL_READ_RULES:
		return sizeof(struct cna_rule_table);
	case CNA_CALL_SET_PEERS:
		return sizeof(struct cna_peer_table);
	case CNA_CALL_READ_UPDATE:
		return sizeof(struct cna_update_status);
	case CNA_CALL_GET_DEVICE:
		return sizeof(struct cna_device);
	case CNA_CALL_RPMB_MAC:
		return CNA_RPMB_FRAME_SIZE;
	case CNA_CALL_TAKE_MESSAGE:
		return CNA_MESSAGE_MAX;
	default:
		return call->x1;
	}
}

/* Mostly within a few bytes of an edge. Now and then any at all. */
static uint64_t near(const uint64_t *edges, size_t count)
{
	uint32_t choice = take(1);

	if (choice == UINT8_MAX) {
		uint64_t low = take(4);

		return ((uint64_t)take(4) << 32) | low;
	}
	return edges[choice % count] + (choice / count + 1) % 3 - 1;
}

static uint64_t choose_size(void)
{
	const uint64_t edges[] = {
		CNA_FRAME_MAX,	 60,
		CNA_FRAME_MIN,	 0,
		REGION_SIZE,	 (1ULL << 32) + 60,
		1ULL << 63,	 0ULL - CNA_SANDBOX_RAM_BASE,
		CNA_MESSAGE_MAX,
	};

	return near(edges, ARRAY_SIZE(edges));
}

/* The same numbers serve as times, addresses and requests. */
static uint64_t choose_pointer(uint64_t size)
{
	const uint64_t edges[] = {
		CNA_SANDBOX_RAM_BASE,
		CNA_SANDBOX_RAM_BASE + REGION_SIZE - size,
		CNA_SANDBOX_IMAGE_BASE,
		CNA_SANDBOX_IMAGE_BASE + REGION_SIZE - size,
		CNA_SANDBOX_RAM_BASE + (1ULL << 32),
		CNA_SANDBOX_RAM_BASE - size,
		CNA_SANDBOX_MANIFEST,
		(uintptr_t)&expected,
		0,
		3,
		1ULL << 32,
		board.now_us + SLOWEST_US,
	};

	return near(edges, ARRAY_SIZE(edges));
}

struct call calls_choose(void)
{
	const uint64_t versions[] = { 0, CNA_CALL(0) << 1,
				      CNA_CALL(0) + (1ULL << 32) };
	uint32_t choice = take(1);
	uint32_t version = choice / CALLS;
	struct call call = { .number = CNA_CALL(choice % CALLS) };

	if (version < ARRAY_SIZE(versions)) {
		call.number = versions[version] + choice % CALLS;
	}
	if (call.number == CNA_CALL_RECEIVE || call.number == CNA_CALL_SEND ||
	    call.number == CNA_CALL_SEND_MESSAGE) {
		call.x1 = choose_size();
	}
	call.x0 = choose_pointer(size_of(&call));
	/* The referee could no longer tell whose frames are whose. */
	if (call.number == CNA_CALL_SET_IP &&
	    (call.x0 == LINUX.ip || call.x0 == PEER.ip)) {
		call.x0 = 0;
	}
	return call;
}

static bool is_frame_length(uint64_t length)
{
	return length >= CNA_FRAME_MIN && length <= CNA_FRAME_MAX;
}

static void prepare_frame(const struct call *call)
{
	struct frame frame = frame_ethernet(&trusted, &PEER, 0x88b5, call->x1);

	referee_stamp(&frame, FROM_SERVICE);
	store(call->x0, frame.bytes, frame.length);
}

/* No SDK has checked it. */
static void prepare_rules(uint64_t address)
{
	static const uint32_t counts[] = { 0, 1, CNA_RULES_MAX,
					   CNA_RULES_MAX + 1, 1U << 31 };
	static struct cna_rule_table table;
	uint32_t choice = take(1);

	memset(&table, (int)take(1), sizeof(table));
	table.count = counts[choice % ARRAY_SIZE(counts)];
	store(address, &table, sizeof(table));
}

/* None is Linux's address, whose frames the referee expects to leave. */
static void prepare_peers(uint64_t address)
{
	struct cna_peer_table table;
	uint32_t choice = take(1);

	memset(&table, (int)choice, sizeof(table));
	table.version = choice % 3;
	store(address, &table, sizeof(table));
}

void calls_prepare(const struct call *call)
{
	if (call->number == CNA_CALL_GET_SECRETS ||
	    call->number == CNA_CALL_RPMB_MAC) {
		has_secrets = take(1) % 2 != 0;
	} else if (!may_read(call->x0, size_of(call))) {
		return;
	} else if (call->number == CNA_CALL_SEND && is_frame_length(call->x1)) {
		prepare_frame(call);
	} else if (call->number == CNA_CALL_LOAD_RULES) {
		prepare_rules(call->x0);
	} else if (call->number == CNA_CALL_SET_PEERS) {
		prepare_peers(call->x0);
	}
}

/* Each of these takes note of a call, and returns its right result. */

static int64_t receive(const struct call *call, int64_t result)
{
	struct frame frame = { .length = (size_t)result };

	if (result == CNA_E_LENGTH && call->x1 < CNA_FRAME_MAX) {
		return result;
	}
	if (!is_frame_length(frame.length) || frame.length > call->x1) {
		return CNA_E_AGAIN;
	}
	load(frame.bytes, call->x0, frame.length);
	referee_service_received(&frame);
	store(call->x0, frame.bytes, frame.length);
	return result;
}

static int64_t send(const struct call *call, int64_t result)
{
	if (!is_frame_length(call->x1)) {
		return CNA_E_LENGTH;
	}
	if (result != CNA_OK) {
		return CNA_E_AGAIN;
	}
	referee_service_sent();
	return CNA_OK;
}

static int64_t send_message(uint64_t length)
{
	if (length == 0 || length > CNA_MESSAGE_MAX) {
		return CNA_E_LENGTH;
	}
	if (expected.has_sent_message) {
		return CNA_E_AGAIN;
	}
	expected.has_sent_message = true;
	return CNA_OK;
}

static int64_t set_ip(uint64_t ip)
{
	if (ip > UINT32_MAX) {
		return CNA_E_INVALID;
	}
	if (expected.endpoint.shared) {
		return CNA_E_DENIED;
	}
	expected.endpoint.ip = (uint32_t)ip;
	return CNA_OK;
}

static int64_t load_rules(uint64_t address)
{
	static struct cna_rule_table table;

	load(&table, address, sizeof(table));
	if (table.count > CNA_RULES_MAX) {
		return CNA_E_INVALID;
	}
	expected.rules = table;
	return CNA_OK;
}

static int64_t set_peers(uint64_t address)
{
	struct cna_peer_table table;

	load(&table, address, sizeof(table));
	if (table.version != CNA_PEERS_VERSION) {
		return CNA_E_INVALID;
	}
	return expected.endpoint.shared ? CNA_E_DENIED : CNA_OK;
}

static int64_t answer(const struct call *call, const void *bytes)
{
	memcpy(&expected.ram[call->x0 - CNA_SANDBOX_RAM_BASE], bytes,
	       size_of(call));
	return CNA_OK;
}

/* The answer is what a linked service would get, and nothing besides. */
static int64_t read_out(const struct call *call)
{
	static union {
		struct cna_status status;
		struct cna_secrets secrets;
		struct cna_rule_table rules;
		struct cna_update_status update;
		struct cna_device device;
		uint8_t frame[CNA_RPMB_FRAME_SIZE];
	} direct;
	int result;

	memset(&direct, 0, size_of(call));
	if (call->number == CNA_CALL_GET_STATUS) {
		result = cna_get_status(&direct.status);
		REQUIRE(direct.status.rule_count == expected.rules.count,
			"the status counts other rules than were loaded");
	} else if (call->number == CNA_CALL_READ_RULES) {
		result = cna_read_rules(&direct.rules);
		REQUIRE(memcmp(direct.rules.matchers, expected.rules.matchers,
			       sizeof(direct.rules.matchers)) == 0,
			"the rules are not those that were loaded");
	} else if (call->number == CNA_CALL_GET_SECRETS) {
		result = cna_get_secrets(&direct.secrets);
	} else if (call->number == CNA_CALL_GET_DEVICE) {
		result = cna_get_device(&direct.device);
	} else if (call->number == CNA_CALL_RPMB_MAC) {
		memcpy(direct.frame,
		       &expected.ram[call->x0 - CNA_SANDBOX_RAM_BASE],
		       sizeof(direct.frame));
		result = cna_rpmb_mac(direct.frame);
	} else {
		result = cna_read_update(&direct.update);
	}
	return result == CNA_OK ? answer(call, &direct) : result;
}

static int64_t right_result(const struct call *call, int64_t result)
{
	bool writable = may_write(call->x0, size_of(call));
	bool readable = may_read(call->x0, size_of(call));

	switch (call->number) {
	case CNA_CALL_RECEIVE:
		return writable ? receive(call, result) : CNA_E_RANGE;
	case CNA_CALL_SEND:
		return readable ? send(call, result) : CNA_E_RANGE;
	case CNA_CALL_TAKE_MESSAGE:
		return writable ? 0 : CNA_E_RANGE;
	case CNA_CALL_SEND_MESSAGE:
		return readable ? send_message(call->x1) : CNA_E_RANGE;
	case CNA_CALL_LOAD_RULES:
		return readable ? load_rules(call->x0) : CNA_E_RANGE;
	case CNA_CALL_SET_PEERS:
		return readable ? set_peers(call->x0) : CNA_E_RANGE;
	case CNA_CALL_GET_ENDPOINT:
		return writable ? answer(call, &expected.endpoint)
				: CNA_E_RANGE;
	case CNA_CALL_GET_STATUS:
	case CNA_CALL_READ_RULES:
	case CNA_CALL_GET_SECRETS:
	case CNA_CALL_READ_UPDATE:
	case CNA_CALL_GET_DEVICE:
	case CNA_CALL_RPMB_MAC:
		return writable ? read_out(call) : CNA_E_RANGE;
	case CNA_CALL_KEEP_NOTE:
		return cna_keep_note((uint32_t)call->x0);
	case CNA_CALL_GET_CANARY:
		return CANARY;
	case CNA_CALL_NOW_US:
		return (int64_t)board.now_us;
	case CNA_CALL_SET_IP:
		return set_ip(call->x0);
	case CNA_CALL_SET_QUARANTINE:
	case CNA_CALL_RESET_BOARD:
		return CNA_OK;
	/* Updates are off here. fuzz_update.c has them on. */
	case CNA_CALL_UPDATE_REQUEST:
		return call->x0 > CNA_REQUEST_REVERT ? CNA_E_INVALID
						     : CNA_E_DENIED;
	case CNA_CALL_HAND_OVER:
	case CNA_CALL_UPDATE_RENEW_LEASE:
		return CNA_E_DENIED;
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}

void calls_judge(const struct call *call, int64_t result)
{
	int64_t right = right_result(call, result);

	REQUIRE(result == right,
		"call %#" PRIx64 "(%#" PRIx64 ", %#" PRIx64 ") gave %" PRId64
		", not %" PRId64,
		call->number, call->x0, call->x1, result, right);
	REQUIRE(memcmp(ram, expected.ram, REGION_SIZE) == 0 &&
			memcmp(image, expected.image, REGION_SIZE) == 0,
		"call %#" PRIx64 " left the wrong bytes in the service",
		call->number);
	REQUIRE(board_was_reset == (call->number == CNA_CALL_RESET_BOARD),
		"the board is reset when the service asks, and only then");
	board_was_reset = false;
	expected.bad_calls +=
		right == CNA_E_RANGE || right == CNA_E_NOT_SUPPORTED;
}

void calls_check_count(void)
{
	REQUIRE(counter(CNA_COUNT_SERVICE_BAD_CALLS) == expected.bad_calls,
		"the count of bad calls is wrong");
}

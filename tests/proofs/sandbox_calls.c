/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* For any call, the monitor touches only what the service itself could. */

#include <string.h>

#include "proof.h"

static void wipe(const void *memory, int value, size_t size);

#undef memset
#define memset wipe
#include "cna_sandbox_calls.c" /* NOLINT(bugprone-suspicious-include): for its state */

/* Only their addresses are used. */
static uint8_t ram;
static const uint8_t image;

static struct cna_sandbox_memory memory;
static size_t used; /* bytes of the monitor's copy that are not zero */
static bool loaded;

static bool is_inside(const void *at, size_t size, const void *region,
		      size_t region_size)
{
	return SAME_OBJECT(at, region) && (size <= region_size) &&
	       (OFFSET(at) <= region_size - size);
}

static void check_write(const void *to, size_t size)
{
	CHECK(is_inside(to, size, &ram, memory.ram_size),
	      "the monitor writes only the service's RAM");
}

static void check_read(const void *from, size_t size)
{
	CHECK(is_inside(from, size, &ram, memory.ram_size) ||
		      is_inside(from, size, &image, memory.read_only_size),
	      "the monitor reads only the service's memory");
}

static int fill(const void *to, size_t size)
{
	CHECK((to == &copy) && (size <= sizeof(copy)),
	      "the monitor works on its own copy");
	used = size;
	return nondet_flag() ? CNA_OK : CNA_E_DENIED;
}

static void wipe(const void *at, int value, size_t size)
{
	CHECK((at == &copy) && (value == 0) && (size <= sizeof(copy)),
	      "only the copy is wiped");
	used = (size >= used) ? 0U : used;
}

void cna_port_copy(void *to, const void *from, size_t size)
{
	if (from == &copy) {
		check_write(to, size);
		CHECK(size == used, "an answer is no more than was asked for");
	} else {
		check_read(from, size);
		(void)fill(to, size);
	}
}

int cna_receive(void *frame, size_t capacity)
{
	check_write(frame, capacity);
	return CNA_OK;
}

int cna_send(const void *frame, size_t length)
{
	check_read(frame, length);
	return CNA_OK;
}

int cna_take_message(void *message)
{
	return cna_receive(message, CNA_MESSAGE_MAX);
}

int cna_send_message(const void *message, size_t length)
{
	return cna_send(message, length);
}

int cna_load_rules(const struct cna_rule_table *table)
{
	CHECK((table == &copy.rules) && (used == sizeof(*table)),
	      "the service cannot change a table after its check");
	loaded = true;
	return CNA_OK;
}

int cna_set_peers(const struct cna_peer_table *table)
{
	CHECK((table == &copy.peers) && (used == sizeof(*table)),
	      "the service cannot change its peers during the call");
	return CNA_OK;
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	CHECK((frame == copy.frame) && (used == CNA_RPMB_FRAME_SIZE),
	      "the service cannot change an RPMB frame after its check");
	return fill(frame, CNA_RPMB_FRAME_SIZE);
}

struct cna_endpoint cna_get_endpoint(void)
{
	used = sizeof(struct cna_endpoint);
	return (struct cna_endpoint){ 0 };
}

/* clang-format off */
int cna_get_status(struct cna_status *to) { return fill(to, sizeof(*to)); }
int cna_get_secrets(struct cna_secrets *to) { return fill(to, sizeof(*to)); }
int cna_read_rules(struct cna_rule_table *to) { return fill(to, sizeof(*to)); }
int cna_read_update(struct cna_update_status *to) { return fill(to, sizeof(*to)); }
int cna_get_device(struct cna_device *to) { return fill(to, sizeof(*to)); }

/* These take no address. */
int cna_keep_note(uint32_t note) { return CNA_OK; }
uint64_t cna_now_us(void) { return nondet_u32(); }
int cna_set_ip(uint32_t ip) { return CNA_OK; }
int cna_set_quarantine(uint64_t ends_us) { return CNA_OK; }
int cna_update_request(uint32_t request) { return CNA_OK; }
int cna_update_renew_lease(void) { return CNA_OK; }
int cna_hand_over(uint64_t size) { return CNA_OK; }
void cna_reset_board(void) { }
/* clang-format on */

void prove_sandbox_calls(void)
{
	uint64_t number = nondet_u64();
	int64_t result;

	memory = (struct cna_sandbox_memory){ .image = &image,
					      .read_only_size = nondet_u32(),
					      .ram = &ram,
					      .ram_size = nondet_u32() };
	result = sandbox_call(&memory, number, nondet_u64(), nondet_u64());

	CHECK(used == 0U, "nothing stays in the copy for a later call");

	COVER(loaded, "a table is loaded");
	COVER((number == CNA_CALL_GET_SECRETS) && (result == CNA_E_RANGE),
	      "an answer with nowhere to go");
}

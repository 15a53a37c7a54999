/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The calls from a sandboxed service. Every argument is hostile. */

#include <string.h>

#include <cna/channel.h>
#include <cna/device.h>
#include <cna/port.h>
#include <cna/sandbox_abi.h>
#include <cna/update_calls.h>

#include "sandbox_task.h"

/* The monitor works on an aligned copy. Zero between calls, so none leaks. */
static union {
	struct cna_endpoint endpoint;
	struct cna_status status;
	struct cna_secrets secrets;
	struct cna_rule_table rules;
	struct cna_peer_table peers;
	struct cna_update_status update;
	struct cna_device device;
	uint8_t frame[CNA_RPMB_FRAME_SIZE];
} copy;

/* An offset below its region has wrapped round, and is too large. */
static bool fits(uint64_t offset, uint64_t size, uint64_t region_size)
{
	/* guard: service-pointers */
	return (size <= region_size) && (offset <= region_size - size);
}

/* Each is NULL unless the service itself could make the whole access. */
static void *writable(const struct cna_sandbox_memory *memory, uint64_t address,
		      uint64_t size)
{
	uint64_t offset = address - CNA_SANDBOX_RAM_BASE;

	return fits(offset, size, memory->ram_size) ? &memory->ram[offset]
						    : NULL;
}

static const void *readable(const struct cna_sandbox_memory *memory,
			    uint64_t address, uint64_t size)
{
	uint64_t offset = address - CNA_SANDBOX_IMAGE_BASE;

	if (fits(offset, size, memory->read_only_size)) {
		return &memory->image[offset];
	}
	return writable(memory, address, size);
}

/* Ends a call that has left its answer in the copy. */
static int answer(int result, const struct cna_sandbox_memory *memory,
		  uint64_t address, size_t size)
{
	void *to = writable(memory, address, size);

	if ((to != NULL) && (result == CNA_OK)) {
		cna_port_copy(to, &copy, size);
	}
	(void)memset(&copy, 0, size);
	return (to == NULL) ? CNA_E_RANGE : result;
}

static int load(uint64_t number, const struct cna_sandbox_memory *memory,
		uint64_t address, size_t size)
{
	const void *from = readable(memory, address, size);
	int result;

	if (from == NULL) {
		return CNA_E_RANGE;
	}
	cna_port_copy(&copy, from, size);
	result = (number == CNA_CALL_SET_PEERS) ? cna_set_peers(&copy.peers)
						: cna_load_rules(&copy.rules);
	(void)memset(&copy, 0, size);
	return result;
}

#define ANSWER(result, part) answer((result), memory, x0, sizeof(copy.part))

int64_t sandbox_call(const struct cna_sandbox_memory *memory, uint64_t number,
		     uint64_t x0, uint64_t x1)
{
	void *to = writable(memory, x0, x1);
	const void *from = readable(memory, x0, x1);

	switch (number) {
	case CNA_CALL_RECEIVE:
		return (to == NULL) ? CNA_E_RANGE : cna_receive(to, x1);
	case CNA_CALL_SEND:
		return (from == NULL) ? CNA_E_RANGE : cna_send(from, x1);
	case CNA_CALL_TAKE_MESSAGE:
		to = writable(memory, x0, CNA_MESSAGE_MAX);
		return (to == NULL) ? CNA_E_RANGE : cna_take_message(to);
	case CNA_CALL_SEND_MESSAGE:
		return (from == NULL) ? CNA_E_RANGE
				      : cna_send_message(from, x1);
	case CNA_CALL_NOW_US:
		return (int64_t)cna_now_us();
	case CNA_CALL_GET_ENDPOINT:
		copy.endpoint = cna_get_endpoint();
		return ANSWER(CNA_OK, endpoint);
	case CNA_CALL_SET_IP:
		return (x0 > UINT32_MAX) ? CNA_E_INVALID
					 : cna_set_ip((uint32_t)x0);
	case CNA_CALL_GET_STATUS:
		return ANSWER(cna_get_status(&copy.status), status);
	case CNA_CALL_SET_QUARANTINE:
		return cna_set_quarantine(x0);
	case CNA_CALL_LOAD_RULES:
		return load(number, memory, x0, sizeof(copy.rules));
	case CNA_CALL_SET_PEERS:
		return load(number, memory, x0, sizeof(copy.peers));
	case CNA_CALL_READ_RULES:
		return ANSWER(cna_read_rules(&copy.rules), rules);
	case CNA_CALL_GET_SECRETS:
		return ANSWER(cna_get_secrets(&copy.secrets), secrets);
	case CNA_CALL_RESET_BOARD:
		cna_reset_board();
		return CNA_OK;
	case CNA_CALL_READ_UPDATE:
		return ANSWER(cna_read_update(&copy.update), update);
	case CNA_CALL_UPDATE_REQUEST:
		/* A cast alone could make a valid request of it. */
		return cna_update_request((x0 > UINT32_MAX) ? UINT32_MAX
							    : (uint32_t)x0);
	case CNA_CALL_HAND_OVER:
		return cna_hand_over(x0);
	case CNA_CALL_UPDATE_RENEW_LEASE:
		return cna_update_renew_lease();
	case CNA_CALL_GET_DEVICE:
		return ANSWER(cna_get_device(&copy.device), device);
	case CNA_CALL_KEEP_NOTE:
		return cna_keep_note((uint32_t)x0);
	case CNA_CALL_RPMB_MAC:
		to = writable(memory, x0, sizeof(copy.frame));
		if (to == NULL) {
			return CNA_E_RANGE;
		}
		cna_port_copy(&copy, to, sizeof(copy.frame));
		return ANSWER(cna_rpmb_mac(copy.frame), frame);
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/manage.h>
#include <cna/port.h>
#include <cna/sandbox_abi.h>
#include <cna/update.h>

#include "sandbox_calls.h"

/* The monitor works on aligned copies. Zero between calls, so none leaks. */
static struct {
	struct cna_endpoint endpoint;
	struct cna_status status;
	struct cna_secrets secrets;
	struct cna_policy policy;
	struct cna_rule_counters counters[CNA_RULES_MAX];
	struct cna_update_status update;
} copies;

/* An offset below its region has wrapped round, and is too large. */
static bool fits(uint64_t offset, uint64_t size, uint64_t region_size)
{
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

static int hand_over(int result, void *to, void *copy, size_t size)
{
	if (result == CNA_OK) {
		cna_port_copy(to, copy, size);
	}
	(void)memset(copy, 0, size);
	return result;
}

static int receive(void *frame, uint64_t capacity)
{
	return (frame == NULL) ? CNA_E_RANGE : cna_receive(frame, capacity);
}

static int send(const void *frame, uint64_t length)
{
	return (frame == NULL) ? CNA_E_RANGE : cna_send(frame, length);
}

static int get_endpoint(void *to)
{
	const struct cna_endpoint endpoint = cna_get_endpoint();

	if (to == NULL) {
		return CNA_E_RANGE;
	}
	/* By field: the padding is from the monitor's stack. */
	(void)memcpy(copies.endpoint.mac, endpoint.mac, CNA_MAC_SIZE);
	copies.endpoint.port = endpoint.port;
	copies.endpoint.ip = endpoint.ip;
	copies.endpoint.shared = endpoint.shared;
	return hand_over(CNA_OK, to, &copies.endpoint, sizeof(copies.endpoint));
}

static int get_status(void *to)
{
	if (to == NULL) {
		return CNA_E_RANGE;
	}
	return hand_over(cna_get_status(&copies.status), to, &copies.status,
			 sizeof(copies.status));
}

static int get_secrets(void *to)
{
	if (to == NULL) {
		return CNA_E_RANGE;
	}
	return hand_over(cna_get_secrets(&copies.secrets), to, &copies.secrets,
			 sizeof(copies.secrets));
}

static int set_policy(const void *from)
{
	int result;

	if (from == NULL) {
		return CNA_E_RANGE;
	}
	cna_port_copy(&copies.policy, from, sizeof(copies.policy));
	result = cna_set_policy(&copies.policy);
	(void)memset(&copies.policy, 0, sizeof(copies.policy));
	return result;
}

static int get_policy(void *policy, void *counters)
{
	int result;

	if ((policy == NULL) || (counters == NULL)) {
		return CNA_E_RANGE;
	}
	result = cna_get_policy(&copies.policy, copies.counters);
	(void)hand_over(result, policy, &copies.policy, sizeof(copies.policy));
	return hand_over(result, counters, copies.counters,
			 sizeof(copies.counters));
}

static int get_update_status(void *to)
{
	if (to == NULL) {
		return CNA_E_RANGE;
	}
	return hand_over(cna_update_get_status(&copies.update), to,
			 &copies.update, sizeof(copies.update));
}

/* Too large for any call, where a cast could make a valid number of it. */
static uint32_t saturate(uint64_t number)
{
	return (number > UINT32_MAX) ? UINT32_MAX : (uint32_t)number;
}

static int begin_upload(uint64_t size, const void *sha256)
{
	return (sha256 == NULL) ? CNA_E_RANGE
				: cna_update_begin(saturate(size), sha256);
}

static int write_upload(uint64_t offset, const void *data, uint64_t length)
{
	return (data == NULL) ? CNA_E_RANGE
			      : cna_update_write(saturate(offset), data,
						 saturate(length));
}

int64_t sandbox_call(const struct cna_sandbox_memory *memory, uint64_t number,
		     uint64_t x0, uint64_t x1, uint64_t x2)
{
	switch (number) {
	case CNA_CALL_RECEIVE:
		return receive(writable(memory, x0, x1), x1);
	case CNA_CALL_SEND:
		return send(readable(memory, x0, x1), x1);
	case CNA_CALL_NOW_US:
		return (int64_t)cna_now_us();
	case CNA_CALL_GET_ENDPOINT:
		return get_endpoint(
			writable(memory, x0, sizeof(copies.endpoint)));
	case CNA_CALL_SET_IP:
		return (x0 > UINT32_MAX) ? CNA_E_INVALID
					 : cna_set_ip((uint32_t)x0);
	case CNA_CALL_GET_STATUS:
		return get_status(writable(memory, x0, sizeof(copies.status)));
	case CNA_CALL_SET_QUARANTINE:
		return cna_set_quarantine(x0);
	case CNA_CALL_SET_POLICY:
		return set_policy(readable(memory, x0, sizeof(copies.policy)));
	case CNA_CALL_GET_POLICY:
		return get_policy(
			writable(memory, x0, sizeof(copies.policy)),
			writable(memory, x1, sizeof(copies.counters)));
	case CNA_CALL_GET_SECRETS:
		return get_secrets(
			writable(memory, x0, sizeof(copies.secrets)));
	case CNA_CALL_RESET_BOARD:
		cna_reset_board();
		return CNA_OK;
	case CNA_CALL_UPDATE_STATUS:
		return get_update_status(
			writable(memory, x0, sizeof(copies.update)));
	case CNA_CALL_UPDATE_REQUEST:
		return cna_update_request(saturate(x0));
	case CNA_CALL_UPDATE_BEGIN:
		return begin_upload(x1, readable(memory, x0, CNA_DIGEST_SIZE));
	case CNA_CALL_UPDATE_WRITE:
		return write_upload(x2, readable(memory, x0, x1), x1);
	case CNA_CALL_UPDATE_SUBMIT:
		return cna_update_submit();
	case CNA_CALL_UPDATE_RENEW_LEASE:
		return cna_update_renew_lease();
	default:
		return CNA_E_NOT_SUPPORTED;
	}
}

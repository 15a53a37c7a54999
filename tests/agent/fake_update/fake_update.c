/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "fake_update.h"

#define IN(state)	 (1U << CNA_UPDATE_##state)
#define CRC32_POLYNOMIAL 0xedb88320U

struct fake_update fake_update;

static uint8_t staging[CNA_IMAGE_MAX];

void fake_update_start(enum cna_update_state state)
{
	memset(&fake_update, 0, sizeof(fake_update));
	fake_update.status.state = state;
	fake_update.status.trial_ends_us = CNA_NEVER;
	fake_update.status.lease_ends_us = CNA_NEVER;
	fake_update.status.report.running_slot = CNA_SLOT_NONE;
}

uint32_t fake_update_crc32(void)
{
	uint32_t crc = UINT32_MAX;

	for (uint32_t i = 0U; i < fake_update.status.upload.received; i++) {
		crc ^= staging[i];
		for (unsigned int bit = 0U; bit < 8U; bit++) {
			crc = (crc >> 1) ^ ((crc & 1U) * CRC32_POLYNOMIAL);
		}
	}
	return ~crc;
}

static int allow(uint32_t states)
{
	if (fake_call_fails()) {
		return CNA_E_RANGE;
	}
	return ((states >> fake_update.status.state) & 1U) ? CNA_OK
							   : CNA_E_DENIED;
}

int cna_update_get_status(struct cna_update_status *status)
{
	*status = fake_update.status;
	return fake_call_fails() ? CNA_E_RANGE : CNA_OK;
}

int cna_update_request(uint32_t request)
{
	static const uint32_t states[] = {
		[CNA_REQUEST_NONE] = IN(HOLD) | IN(INSTALLED),
		[CNA_REQUEST_HOLD] = ~IN(OFF),
		[CNA_REQUEST_CONFIRM] = IN(TRIAL),
		[CNA_REQUEST_REVERT] = IN(TRIAL) | IN(HOLD) | IN(INSTALLED),
	};
	int result = allow(states[request]);

	if (result == CNA_OK) {
		fake_update.status.state = CNA_UPDATE_RESETTING;
		fake_update.request = request;
		fake_update.commands++;
	}
	return result;
}

int cna_update_begin(uint32_t size, const uint8_t sha256[CNA_DIGEST_SIZE])
{
	struct cna_upload *upload = &fake_update.status.upload;
	int result = allow(IN(HOLD));

	if (result != CNA_OK) {
		return result;
	}
	if ((size == 0U) || (size > CNA_IMAGE_MAX)) {
		return CNA_E_INVALID;
	}
	*upload = (struct cna_upload){ .size = size };
	memcpy(upload->sha256, sha256, CNA_DIGEST_SIZE);
	fake_update.upload_changes++;
	return CNA_OK;
}

int cna_update_write(uint32_t offset, const void *data, uint32_t length)
{
	struct cna_upload *upload = &fake_update.status.upload;
	int result = allow(IN(HOLD));

	if (result != CNA_OK) {
		return result;
	}
	if ((upload->size == 0U) || (length > CNA_UPDATE_WRITE_MAX) ||
	    (offset > upload->received) || (length > upload->size - offset)) {
		return CNA_E_INVALID;
	}
	memcpy(&staging[offset], data, length);
	upload->received = offset + length;
	fake_update.upload_changes++;
	return CNA_OK;
}

int cna_update_submit(void)
{
	const struct cna_upload *upload = &fake_update.status.upload;
	int result = allow(IN(HOLD));

	if (result != CNA_OK) {
		return result;
	}
	if ((upload->size == 0U) || (upload->received != upload->size)) {
		return CNA_E_INVALID;
	}
	fake_update.status.state = CNA_UPDATE_INSTALLING;
	fake_update.commands++;
	return CNA_OK;
}

int cna_update_renew_lease(void)
{
	int result = allow(
		(fake_update.lease_us != 0U) ? ~(IN(OFF) | IN(RESETTING)) : 0U);

	if (result == CNA_OK) {
		fake_update.status.lease_ends_us =
			cna_now_us() + fake_update.lease_us;
		fake_update.commands++;
	}
	return result;
}

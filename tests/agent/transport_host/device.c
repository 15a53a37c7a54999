/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Stands in for cna/device.h and cna/channel.h. */

#include <stdlib.h>
#include <string.h>

#include <openssl/hmac.h>

#include "machine.h"

#define FRAME_MAC      196U
#define FRAME_DATA     228U
#define FRAME_ADDRESS  504U
#define FRAME_BLOCKS   506U
#define FRAME_TYPE     510U
#define TYPE_WRITE     3U
#define COUNTER_ANSWER 0x200U
#define WRITE_ANSWER   0x300U
#define READ_ANSWER    0x400U

int cna_get_device(struct cna_device *device)
{
	*device = machine->chip.device;
	device->rtc_seconds =
		(machine->chip.rtc_at_boot_us + machine->monitor.now_us) /
		1000000U;
	return CNA_OK;
}

int cna_keep_note(uint32_t note)
{
	if (machine->chip.snvs_fails != 0U) {
		return CNA_E_AGAIN;
	}
	machine->chip.device.note = note & CNA_NOTE_MASK;
	return CNA_OK;
}

static uint32_t field(const uint8_t *frame, size_t offset)
{
	return ((uint32_t)frame[offset] << 8) | frame[offset + 1U];
}

int cna_rpmb_mac(uint8_t frame[CNA_RPMB_FRAME_SIZE])
{
	uint32_t block = field(frame, FRAME_ADDRESS) - CNA_STORE_FIRST_BLOCK;
	uint32_t type = field(frame, FRAME_TYPE);
	bool is_for_block =
		(type == WRITE_ANSWER) || (type == READ_ANSWER) ||
		((type == TYPE_WRITE) && (field(frame, FRAME_BLOCKS) == 1U));

	if ((machine->chip.device.origin < CNA_ORIGIN_FUSES) ||
	    !(is_for_block ? (block < CNA_STORE_BLOCKS)
			   : (type == COUNTER_ANSWER))) {
		return CNA_E_DENIED;
	}
	(void)HMAC(EVP_sha256(), machine->chip.rpmb_key, CNA_SECRET_SIZE,
		   &frame[FRAME_DATA], CNA_RPMB_FRAME_SIZE - FRAME_DATA,
		   &frame[FRAME_MAC], NULL);
	return CNA_OK;
}

int cna_take_message(void *message)
{
	struct mailbox *box = &machine->monitor.to_service;
	int length = (int)box->length;

	(void)memcpy(message, box->data, box->length);
	box->length = 0U;
	return length;
}

int cna_send_message(const void *message, size_t length)
{
	struct mailbox *box = &machine->monitor.to_linux;

	if ((length == 0U) || (length > CNA_MESSAGE_MAX)) {
		abort();
	}
	if (box->length != 0U) {
		return CNA_E_AGAIN;
	}
	(void)memcpy(box->data, message, length);
	box->length = length;
	return CNA_OK;
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A service for tests, which makes the calls of cna/device.h for anyone. */

#include <string.h>

#include <cna/device.h>
#include <cna/manage.h>
#include <cna/sandbox_abi.h>
#include <cna/udp.h>

/* A question and its answer alike. */
static struct {
	int32_t result;
	uint32_t call;
	union {
		struct cna_secrets secrets;
		struct cna_device device;
		uint32_t note;
		uint8_t frame[CNA_RPMB_FRAME_SIZE];
	};
} message;

static int make_call(void)
{
	switch (message.call) {
	case CNA_CALL_GET_SECRETS:
		return cna_get_secrets(&message.secrets);
	case CNA_CALL_GET_DEVICE:
		return cna_get_device(&message.device);
	case CNA_CALL_KEEP_NOTE:
		return cna_keep_note(message.note);
	case CNA_CALL_RPMB_MAC:
		return cna_rpmb_mac(message.frame);
	default:
		cna_reset_board();
		return CNA_OK;
	}
}

static size_t answer(uint8_t *data, size_t length)
{
	if (length == sizeof(message)) {
		(void)memcpy(&message, data, length);
		message.result = make_call();
		(void)memcpy(data, &message, length);
	}
	return length;
}

uint64_t cna_service_run(void)
{
	return cna_serve_udp(answer);
}

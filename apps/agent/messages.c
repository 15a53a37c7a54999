/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <cna/channel.h>

#include "messages.h"
#include "refusals.h"

static uint8_t outgoing[CNA_MESSAGE_MAX];
/* Of a message that waits for Linux. Linux's next one then waits too. */
static size_t outgoing_length;

static bool flush(void)
{
	if ((outgoing_length != 0U) &&
	    (cna_send_message(outgoing, outgoing_length) == CNA_OK)) {
		outgoing_length = 0U;
	}
	return outgoing_length == 0U;
}

bool messages_send(const void *message, size_t length)
{
	if (!flush()) {
		return false;
	}
	(void)memcpy(outgoing, message, length);
	outgoing_length = length;
	(void)flush();
	return true;
}

void messages_run(messages_take_fn *take)
{
	static uint8_t message[CNA_MESSAGE_MAX];
	size_t length = flush() ? (size_t)cna_take_message(message) : 0U;

	if (length == 0U) {
		return;
	}
	if (message[0] == CNA_TOPIC_PING) {
		(void)messages_send(message, length);
	} else if (!take(message, length)) {
		refusals_count(REFUSAL_MESSAGE_TOPIC);
	}
}

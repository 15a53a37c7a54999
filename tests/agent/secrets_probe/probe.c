/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A service for tests, which tells anyone what cna_get_secrets() returns. */

#include <string.h>

#include <cna/manage.h>
#include <cna/udp.h>

#define QUESTION "the secrets, please"

static size_t tell(uint8_t *data, size_t length)
{
	struct {
		int64_t result;
		struct cna_secrets secrets;
	} answer = { 0 };

	if ((length != sizeof(QUESTION)) ||
	    (memcmp(data, QUESTION, length) != 0)) {
		return length;
	}
	answer.result = cna_get_secrets(&answer.secrets);
	(void)memcpy(data, &answer, sizeof(answer));
	return sizeof(answer);
}

uint64_t cna_service_run(void)
{
	return cna_serve_udp(tell);
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The body of PUT /v1/claim. */

#ifndef CLAIM_REQUEST_H
#define CLAIM_REQUEST_H

#include <cna/update.h>

#include "api/exchange.h"

#define CLAIM_API_VERSION 1U
#define CLAIM_SECONDS	  1800U
#define CLAIM_SECONDS_MAX 86400U

struct claim_request {
	uint32_t seconds;
	bool take_over;
	bool quarantine;
	bool has_release;
	bool release;
	bool has_sha256;
	uint8_t sha256[CNA_DIGEST_SIZE]; /* zeros for null */
};

/* If it fails, the exchange has the reason. */
bool claim_request_read(struct exchange *exchange,
			struct claim_request *request);

#endif /* CLAIM_REQUEST_H */

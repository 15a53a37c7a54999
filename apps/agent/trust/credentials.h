/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Whether a peer's chain of certificates admits it, and in what role. */

#ifndef TRUST_CREDENTIALS_H
#define TRUST_CREDENTIALS_H

#include <mbedtls/ssl.h>

#include "list.h"

/* What a chain has shown so far, from its CA down. */
struct credentials {
	struct caller caller;
	const struct trust_list *list;
	uint64_t revision; /* of the list, when it was judged */
	bool below_ca;
	bool in_doubt;
};

void credentials_require(mbedtls_ssl_config *config);

/* Has the session's handshake fill them in. */
void credentials_expect(struct credentials *credentials,
			mbedtls_ssl_context *ssl);

/* After that handshake, by the list and the clock of this moment. */
const struct caller *credentials_caller(struct credentials *credentials,
					const mbedtls_ssl_context *ssl);

/* The role that the caller would have with another list. It takes a while. */
enum role credentials_role_under(const struct trust_list *list,
				 const struct caller *caller);

#endif /* TRUST_CREDENTIALS_H */

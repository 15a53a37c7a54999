/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Who is asking, by their certificate. */

#ifndef CALLER_H
#define CALLER_H

#include <stdbool.h>
#include <stdint.h>

#define CALLER_NAME_SIZE 65U
#define CALLER_KEY_SIZE	 32U

/* Each has the rights of those before it. */
enum role {
	ROLE_NONE, /* revoked or expired since the handshake */
	ROLE_VIEWER,
	ROLE_OPERATOR,
	ROLE_ADMIN,
};

struct caller {
	enum role role;
	bool is_demoted; /* an operator, while the trust list is lost */
	char name[CALLER_NAME_SIZE];  /* the common name, terminated */
	uint8_t key[CALLER_KEY_SIZE]; /* SHA-256 of the SubjectPublicKeyInfo */
	uint64_t expires;	      /* its last second, since 1970 */
	const void *chain;	      /* Mbed TLS's, for trust/ alone */
};

const char *role_name(enum role role);

#endif /* CALLER_H */

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A TLS session over a stream. */

#ifndef TLS_H
#define TLS_H

#include <mbedtls/ssl.h>

#include <cna/manage.h>

#include "api/caller.h"
#include "settings.h"
#include "stream.h"
#include "tls_heap.h"
#include "trust/credentials.h"

/* What the calls below return in place of a length. */
#define TLS_AGAIN 0
#define TLS_ENDED (-1)

struct tls {
	mbedtls_ssl_context ssl;
	struct tls_account account;
	struct stream *stream; /* NULL while closed */
	size_t handshake_bytes;
	struct credentials credentials;
};

/* False if this device cannot serve. */
bool tls_init(const struct settings *settings,
	      const uint8_t key_seed[CNA_SECRET_SIZE]);

bool tls_open(struct tls *tls, struct stream *stream);
/* Frees the session, if there is one, without a word to the peer. */
void tls_close(struct tls *tls);

/* At most one costly computation. False, and counted, if the peer is refused.
 */
bool tls_handshake_step(struct tls *tls);
bool tls_is_authenticated(struct tls *tls);
/* As of now. It is asked before each read and write, so it must be cheap. */
const struct caller *tls_caller(struct tls *tls);

int tls_read(struct tls *tls, uint8_t *bytes, size_t size);
/* After TLS_AGAIN, repeat the same call. */
int tls_write(struct tls *tls, const uint8_t *bytes, size_t size);
/* TLS_AGAIN, or TLS_ENDED once there is no more to say. */
int tls_say_goodbye(struct tls *tls);

#endif /* TLS_H */

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <mbedtls/net_sockets.h>
#include <psa/crypto.h>

#include "identity.h"
#include "random.h"
#include "refusals.h"
#include "tls.h"

static mbedtls_ssl_config config;

bool tls_init(const struct settings *settings,
	      const uint8_t key_seed[CNA_SECRET_SIZE])
{
	mbedtls_ssl_config_init(&config);
	mbedtls_ssl_conf_rng(&config, random_secret, NULL);
	if ((psa_crypto_init() != PSA_SUCCESS) ||
	    (mbedtls_ssl_config_defaults(&config, MBEDTLS_SSL_IS_SERVER,
					 MBEDTLS_SSL_TRANSPORT_STREAM,
					 MBEDTLS_SSL_PRESET_DEFAULT) != 0)) {
		return false;
	}
	credentials_require(&config);
	return identity_configure(&config, settings, key_seed);
}

bool tls_is_authenticated(struct tls *tls)
{
	return mbedtls_ssl_is_handshake_over(&tls->ssl) != 0;
}

const struct caller *tls_caller(struct tls *tls)
{
	tls_heap_charge(&tls->account);
	return credentials_caller(&tls->credentials, &tls->ssl);
}

static int send_bytes(void *context, const unsigned char *bytes, size_t size)
{
	struct tls *tls = context;
	size_t taken = stream_write(tls->stream, bytes, size);

	if (taken != 0U) {
		return (int)taken;
	}
	/* With nothing in flight, no acknowledgement would ever wake us. */
	return stream_is_delivered(tls->stream) ? MBEDTLS_ERR_NET_SEND_FAILED
						: MBEDTLS_ERR_SSL_WANT_WRITE;
}

static int receive_bytes(void *context, unsigned char *bytes, size_t size)
{
	struct tls *tls = context;
	size_t got;

	if ((tls->handshake_bytes + size > HANDSHAKE_BYTES_MAX) &&
	    !tls_is_authenticated(tls)) {
		tls->account.overdrawn = true;
		return MBEDTLS_ERR_NET_RECV_FAILED;
	}
	got = stream_read(tls->stream, bytes, size);
	tls->handshake_bytes += got;
	return ((got != 0U) || tls->stream->ended) ? (int)got
						   : MBEDTLS_ERR_SSL_WANT_READ;
}

bool tls_open(struct tls *tls, struct stream *stream)
{
	tls->stream = stream;
	tls->handshake_bytes = 0U;
	tls->account.overdrawn = false;
	tls_heap_charge(&tls->account);
	mbedtls_ssl_init(&tls->ssl);
	mbedtls_ssl_set_bio(&tls->ssl, tls, send_bytes, receive_bytes, NULL);
	credentials_expect(&tls->credentials, &tls->ssl);
	return mbedtls_ssl_setup(&tls->ssl, &config) == 0;
}

void tls_close(struct tls *tls)
{
	if (tls->stream != NULL) {
		mbedtls_ssl_free(&tls->ssl);
		tls->stream = NULL;
	}
}

static bool must_wait(int result)
{
	return (result == MBEDTLS_ERR_SSL_WANT_READ) ||
	       (result == MBEDTLS_ERR_SSL_WANT_WRITE);
}

static enum refusal refusal_for(const struct tls *tls, int result)
{
	if (tls->account.overdrawn) {
		return REFUSAL_TLS_TOO_LARGE;
	}
	switch (result) {
	case MBEDTLS_ERR_SSL_NO_CLIENT_CERTIFICATE:
		return REFUSAL_TLS_NO_CERTIFICATE;
	case MBEDTLS_ERR_SSL_BAD_CERTIFICATE:
	case MBEDTLS_ERR_X509_CERT_VERIFY_FAILED:
	case MBEDTLS_ERR_X509_FATAL_ERROR:
		return REFUSAL_TLS_BAD_CERTIFICATE;
	default:
		return REFUSAL_TLS_PROTOCOL;
	}
}

/* In TLS 1.2, Mbed TLS would hang up without saying why. */
static void ask_for_certificate(struct tls *tls)
{
	(void)mbedtls_ssl_send_alert_message(
		&tls->ssl, MBEDTLS_SSL_ALERT_LEVEL_FATAL,
		MBEDTLS_SSL_ALERT_MSG_HANDSHAKE_FAILURE);
}

/* From Mbed TLS's ssl_misc.h. */
void mbedtls_ssl_set_outbound_transform(mbedtls_ssl_context *ssl,
					mbedtls_ssl_transform *transform);

/*
 * After its Finished, a TLS 1.3 server must send under the application keys
 * (RFC 8446, A.2). Mbed TLS 3.6 changes only when the handshake is over, so a
 * refused client would see "bad record MAC" in place of the reason. Its own
 * change restarts the nonce, which is safe: nothing but a fatal alert can be
 * sent in between.
 */
static void use_application_keys(mbedtls_ssl_context *ssl)
{
	mbedtls_ssl_transform *keys =
		ssl->MBEDTLS_PRIVATE(transform_application);

	/* They are derived with that Finished, and never in TLS 1.2. */
	if ((keys != NULL) && (ssl->MBEDTLS_PRIVATE(transform_out) != keys)) {
		mbedtls_ssl_set_outbound_transform(ssl, keys);
	}
}

bool tls_handshake_step(struct tls *tls)
{
	int result;

	use_application_keys(&tls->ssl);
	tls_heap_charge(&tls->account);
	result = mbedtls_ssl_handshake_step(&tls->ssl);
	if ((result == 0) || must_wait(result)) {
		return true;
	}
	if ((result == MBEDTLS_ERR_SSL_NO_CLIENT_CERTIFICATE) &&
	    (mbedtls_ssl_get_version_number(&tls->ssl) ==
	     MBEDTLS_SSL_VERSION_TLS1_2)) {
		ask_for_certificate(tls);
	}
	refusals_count(refusal_for(tls, result));
	return false;
}

static int length_or_state(int result)
{
	if (result > 0) {
		return result;
	}
	return must_wait(result) ? TLS_AGAIN : TLS_ENDED;
}

int tls_read(struct tls *tls, uint8_t *bytes, size_t size)
{
	tls_heap_charge(&tls->account);
	return length_or_state(mbedtls_ssl_read(&tls->ssl, bytes, size));
}

int tls_write(struct tls *tls, const uint8_t *bytes, size_t size)
{
	tls_heap_charge(&tls->account);
	return length_or_state(mbedtls_ssl_write(&tls->ssl, bytes, size));
}

int tls_say_goodbye(struct tls *tls)
{
	tls_heap_charge(&tls->account);
	return length_or_state(mbedtls_ssl_close_notify(&tls->ssl));
}

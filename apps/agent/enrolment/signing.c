/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include <mbedtls/x509_crt.h>
#include <mbedtls/x509_csr.h>

#include "api/address.h"
#include "identity.h"
#include "random.h"
#include "signing.h"

#define DN_SIZE	  (sizeof("CN=") + JSON_STRING_MAX)
#define IPV4_SIZE 4U

/* Mbed TLS fills it from the end. */
static uint8_t output[1024];

bool signing_takes(struct span text)
{
	for (size_t i = 0U; i < text.length; i++) {
		char letter = text.data[i];

		if (((letter < 'a') || (letter > 'z')) &&
		    ((letter < 'A') || (letter > 'Z')) &&
		    ((letter < '0') || (letter > '9')) &&
		    (strchr(".-_@:", letter) == NULL)) {
			return false;
		}
	}
	return text.length != 0U;
}

static struct der written(int size)
{
	size_t length = (size > 0) ? (size_t)size : 0U;

	return (struct der){ &output[sizeof(output) - length], length };
}

struct der signing_certify_self(const char *name)
{
	unsigned char number = 1U;
	mbedtls_x509write_cert writer;
	char dn[DN_SIZE];
	int size = 0;

	(void)snprintf(dn, sizeof(dn), "CN=%s", name);
	mbedtls_x509write_crt_init(&writer);
	mbedtls_x509write_crt_set_md_alg(&writer, MBEDTLS_MD_SHA256);
	mbedtls_x509write_crt_set_subject_key(&writer, identity_key());
	mbedtls_x509write_crt_set_issuer_key(&writer, identity_key());
	if ((mbedtls_x509write_crt_set_serial_raw(&writer, &number, 1U) == 0) &&
	    (mbedtls_x509write_crt_set_subject_name(&writer, dn) == 0) &&
	    (mbedtls_x509write_crt_set_issuer_name(&writer, dn) == 0) &&
	    (mbedtls_x509write_crt_set_validity(&writer, "20200101000000",
						"99991231235959") == 0) &&
	    (mbedtls_x509write_crt_set_basic_constraints(&writer, 0, -1) ==
	     0)) {
		size = mbedtls_x509write_crt_der(
			&writer, output, sizeof(output), random_secret, NULL);
	}
	mbedtls_x509write_crt_free(&writer);
	return written(size);
}

static int add_addresses(mbedtls_x509write_csr *writer,
			 const struct subject *subject)
{
	mbedtls_x509_san_list names[SIGNING_ADDRESSES_MAX];
	struct prefix ips[SIGNING_ADDRESSES_MAX];
	mbedtls_x509_san_list *list = NULL;

	for (size_t i = 0U; i < subject->address_count; i++) {
		const struct span text = { subject->addresses[i],
					   strlen(subject->addresses[i]) };
		mbedtls_x509_buf *value = &names[i].node.san.unstructured_name;

		if (prefix_parse(text, &ips[i])) {
			names[i].node.type = MBEDTLS_X509_SAN_IP_ADDRESS;
			value->p = ips[i].address;
			value->len = (ips[i].family == CNA_IPV4)
					     ? IPV4_SIZE
					     : CNA_ADDRESS_SIZE;
		} else {
			names[i].node.type = MBEDTLS_X509_SAN_DNS_NAME;
			value->p = (unsigned char *)text.data;
			value->len = text.length;
		}
		/* Mbed TLS writes the list backwards. */
		names[i].next = list;
		list = &names[i];
	}
	return (list == NULL)
		       ? 0
		       : mbedtls_x509write_csr_set_subject_alternative_name(
				 writer, list);
}

struct der signing_request(const struct subject *subject)
{
	mbedtls_x509write_csr writer;
	char dn[DN_SIZE];
	int size = 0;

	(void)snprintf(dn, sizeof(dn), "CN=%s", subject->name);
	mbedtls_x509write_csr_init(&writer);
	mbedtls_x509write_csr_set_md_alg(&writer, MBEDTLS_MD_SHA256);
	mbedtls_x509write_csr_set_key(&writer, identity_key());
	if ((mbedtls_x509write_csr_set_subject_name(&writer, dn) == 0) &&
	    (add_addresses(&writer, subject) == 0)) {
		size = mbedtls_x509write_csr_der(
			&writer, output, sizeof(output), random_secret, NULL);
	}
	mbedtls_x509write_csr_free(&writer);
	return written(size);
}

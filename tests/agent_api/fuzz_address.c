/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The oracle is the host's inet_pton() and inet_ntop(). */

#include <arpa/inet.h>
#include <string.h>

#include "address.h"
#include "oracle.h"

#define TEXT_SIZE 128U

static bool host_parse(char *text, struct prefix *prefix)
{
	char *slash = strchr(text, '/');
	char length[TEXT_SIZE];

	if (slash != NULL) {
		*slash = '\0';
	}
	if (inet_pton(AF_INET, text, prefix->address) == 1) {
		prefix->family = CNA_IPV4;
		prefix->length = 32U;
	} else if (inet_pton(AF_INET6, text, prefix->address) == 1) {
		prefix->family = CNA_IPV6;
		prefix->length = 128U;
	} else {
		return false;
	}
	if (slash == NULL) {
		return true;
	}
	for (;; prefix->length--) {
		snprintf(length, sizeof(length), "%u", prefix->length);
		if (strcmp(length, slash + 1) == 0) {
			return true;
		}
		if (prefix->length == 0U) {
			return false;
		}
	}
}

static void check_written(const struct prefix *prefix)
{
	int family = (prefix->family == CNA_IPV4) ? AF_INET : AF_INET6;
	uint8_t address[CNA_ADDRESS_SIZE] = { 0 };
	char buffer[INET6_ADDRSTRLEN];
	char theirs[INET6_ADDRSTRLEN];
	struct text ours = text_in(buffer, sizeof(buffer));

	address_write(&ours, prefix->family, prefix->address);
	REQUIRE(inet_pton(family, ours.data, address) == 1);
	REQUIRE(memcmp(address, prefix->address, sizeof(address)) == 0);

	/* The host writes some IPv6 addresses with an IPv4 tail. */
	REQUIRE(inet_ntop(family, address, theirs, sizeof(theirs)) != NULL);
	if ((family == AF_INET) || (strchr(theirs, '.') == NULL)) {
		REQUIRE(strcmp(ours.data, theirs) == 0);
	}
}

static void check_host_bits(const struct prefix *prefix)
{
	struct prefix ours = *prefix;
	struct prefix expected = *prefix;

	for (unsigned int bit = prefix->length; bit < 128U; bit++) {
		expected.address[bit / 8U] &= ~(0x80U >> (bit % 8U));
	}
	REQUIRE(prefix_clear_host_bits(&ours) ==
		(memcmp(&expected, prefix, sizeof(expected)) != 0));
	REQUIRE(memcmp(&ours, &expected, sizeof(ours)) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct prefix expected = { 0 };
	struct prefix prefix;
	char text[TEXT_SIZE] = { 0 };
	bool valid = prefix_parse((struct span){ (const char *)data, size },
				  &prefix);

	if ((size >= sizeof(text)) || (memchr(data, 0, size) != NULL)) {
		REQUIRE(!valid);
		return 0;
	}
	memcpy(text, data, size);
	REQUIRE(valid == host_parse(text, &expected));
	if (valid) {
		REQUIRE(memcmp(&prefix, &expected, sizeof(prefix)) == 0);
		check_written(&prefix);
		check_host_bits(&prefix);
	}
	return 0;
}

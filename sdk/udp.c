/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The echo service, with its UDP answers rewritten. */

#include <cna/udp.h>

#include "echo_packet.h"

#define IP_ADDRESSES	  12U
#define IP_ADDRESSES_SIZE 8U
#define PROTOCOL_UDP	  17U

static cna_udp_handler current_handler;

/* The addresses come right before the datagram, so one pass covers both. */
static uint16_t udp_checksum(const uint8_t *ip, size_t size)
{
	uint32_t sum = (uint16_t)~internet_checksum(&ip[IP_ADDRESSES],
						    IP_ADDRESSES_SIZE + size);

	sum += PROTOCOL_UDP + (uint32_t)size;
	return (uint16_t)(~(sum + (sum >> 16)));
}

static bool rewrite(struct packet *answer)
{
	uint8_t *ip = &answer->bytes[answer->network];
	uint8_t *udp = &ip[IP_HEADER_SIZE];
	size_t size = get_field(&udp[UDP_LENGTH], 2U);
	size_t length = size - UDP_HEADER_SIZE;
	uint16_t checksum;

	if ((length > CNA_UDP_MAX) ||
	    ((get_field(&udp[UDP_CHECKSUM], 2U) != 0U) &&
	     (udp_checksum(ip, size) != 0U))) {
		return false;
	}
	length = current_handler(&udp[UDP_HEADER_SIZE], length);
	if ((length == 0U) || (length > CNA_UDP_MAX)) {
		return false;
	}
	size = UDP_HEADER_SIZE + length;
	finish_ip(answer, size);
	put_field(&udp[UDP_LENGTH], 2U, size);
	put_field(&udp[UDP_CHECKSUM], 2U, 0U);
	checksum = udp_checksum(ip, size);
	put_field(&udp[UDP_CHECKSUM], 2U,
		  (checksum == 0U) ? UINT16_MAX : checksum);
	return true;
}

uint64_t cna_serve_udp(cna_udp_handler handler)
{
	current_handler = handler;
	return echo_answer_all(rewrite) ? CNA_RUN_WHEN_NEEDED
					: cna_now_us() + ECHO_RETRY_US;
}

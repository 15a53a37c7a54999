/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "echo_packet.h"

uint16_t internet_checksum(const uint8_t *data, size_t size)
{
	uint32_t sum = 0U;

	for (size_t i = 0U; i + 1U < size; i += 2U) {
		sum += (uint32_t)get_field(&data[i], 2U);
	}
	if (size % 2U != 0U) {
		sum += (uint32_t)data[size - 1U] << 8;
	}
	sum = (sum & UINT16_MAX) + (sum >> 16);
	return (uint16_t)(~(sum + (sum >> 16)));
}

void finish_ip(struct packet *packet, size_t payload_size)
{
	uint8_t *ip = &packet->bytes[packet->network];

	packet->length = packet->network + IP_HEADER_SIZE + payload_size;
	put_field(&ip[IP_TOTAL_LENGTH], 2U, IP_HEADER_SIZE + payload_size);
	put_field(&ip[IP_CHECKSUM], 2U, 0U);
	put_field(&ip[IP_CHECKSUM], 2U, internet_checksum(ip, IP_HEADER_SIZE));
}

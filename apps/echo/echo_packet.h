/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* A frame that the echo service is turning into its own answer. */

#ifndef ECHO_PACKET_H
#define ECHO_PACKET_H

#include <cna/service.h>

#define IP_HEADER_SIZE	20U
#define IP_TOTAL_LENGTH 2U
#define IP_CHECKSUM	10U
#define UDP_HEADER_SIZE 8U
#define UDP_LENGTH	4U
#define UDP_CHECKSUM	6U

struct packet {
	uint8_t bytes[CNA_FRAME_MAX];
	size_t length;	/* 0: no packet */
	size_t network; /* where ARP or IP starts */
};

/* Big-endian fields of one to eight bytes. */
static inline uint64_t get_field(const uint8_t *field, size_t size)
{
	uint64_t value = 0U;

	for (size_t i = 0U; i < size; i++) {
		value = (value << 8) | field[i];
	}
	return value;
}

static inline void put_field(uint8_t *field, size_t size, uint64_t value)
{
	for (size_t i = size; i > 0U; i--) {
		field[i - 1U] = (uint8_t)value;
		value >>= 8;
	}
}

/* RFC 1071. It is 0 over data that holds its own correct checksum. */
uint16_t internet_checksum(const uint8_t *data, size_t size);
/* Sets the length of the packet and of its IP header, and the checksum. */
void finish_ip(struct packet *packet, size_t payload_size);

/* Takes a UDP answer that is ready to go. False if it is not to be sent. */
typedef bool (*echo_udp_hook)(struct packet *answer);

/* One run's work; the hook may be NULL. False if an answer has to wait. */
bool echo_answer_all(echo_udp_hook hook);
#define ECHO_RETRY_US 1000U

bool bench_handle(struct packet *answer);
/* Sends what is due, and returns when to run next. */
uint64_t bench_run_source(void);

#endif /* ECHO_PACKET_H */

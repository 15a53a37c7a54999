/* SPDX-License-Identifier: BSD-3-Clause */

#include <endian.h>
#include <string.h>

#include "payload.h"

void payload_put32(uint8_t *field, uint32_t value)
{
	value = htobe32(value);
	memcpy(field, &value, sizeof(value));
}

uint32_t payload_get32(const uint8_t *field)
{
	uint32_t value;

	memcpy(&value, field, sizeof(value));
	return be32toh(value);
}

uint64_t payload_get64(const uint8_t *field)
{
	uint64_t value;

	memcpy(&value, field, sizeof(value));
	return be64toh(value);
}

void payload_stamp(uint8_t *payload, uint32_t kind, uint64_t number,
		   uint64_t time_ns)
{
	uint64_t time = htobe64(time_ns);

	payload_put32(payload, kind);
	payload_put32(&payload[BENCH_DATA_SEQUENCE], (uint32_t)number);
	memcpy(&payload[BENCH_DATA_TIME_NS], &time, sizeof(time));
}

bool payload_is_data(const uint8_t *payload, size_t size)
{
	return size >= BENCH_DATA_SIZE && payload_get32(payload) == BENCH_DATA;
}

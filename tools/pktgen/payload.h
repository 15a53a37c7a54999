/* SPDX-License-Identifier: BSD-3-Clause */

/* The fields of the payloads that echo_bench.h defines. */

#ifndef PAYLOAD_H
#define PAYLOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <echo_bench.h>

#define PAYLOAD_MIN BENCH_DATA_SIZE
/* The most that UDP over IPv4 carries. */
#define PAYLOAD_MAX 65507U

void payload_put32(uint8_t *field, uint32_t value);
uint32_t payload_get32(const uint8_t *field);
uint64_t payload_get64(const uint8_t *field);

/* Write the header of a BENCH_DATA or a BENCH_PING payload. */
void payload_stamp(uint8_t *payload, uint32_t kind, uint64_t number,
		   uint64_t time_ns);
/* Whether it is a BENCH_DATA payload, with all of its header. */
bool payload_is_data(const uint8_t *payload, size_t size);

#endif /* PAYLOAD_H */

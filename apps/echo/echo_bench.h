/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The benchmark's UDP payloads, version 1, shared with pktgen. They go to the
 * echo port, and every field is big endian. Without `echo.benchmark` in the
 * configuration they are echoed like any other payload.
 */

#ifndef ECHO_BENCH_H
#define ECHO_BENCH_H

/* Every payload starts with one of these four-byte words. */
#define BENCH_DATA  0x434e6431U /* "CNd1": counted by the sink, not echoed */
#define BENCH_PING  0x434e7031U /* "CNp1": laid out as data, but echoed */
#define BENCH_START 0x434e7331U /* "CNs1": the source sends to the sender */
#define BENCH_QUERY                                                            \
	0x434e7131U		 /* "CNq1": reads and clears the sink's counts \
				  */
#define BENCH_REPORT 0x434e7231U /* "CNr1": the answer to a query */

/* Data and ping: offsets, then padding to the chosen size. */
#define BENCH_DATA_SEQUENCE 4U /* 32 bits, from 0 */
#define BENCH_DATA_TIME_NS  8U /* 64 bits, on the sender's clock */
#define BENCH_DATA_SIZE	    16U

/* Start. It replaces the run in progress, so a count of 0 stops the source. */
#define BENCH_START_COUNT 4U /* 32 bits */
#define BENCH_START_PAYLOAD \
	8U /* 32 bits: BENCH_DATA_SIZE to BENCH_PAYLOAD_MAX */
#define BENCH_START_GAP_NS 12U /* 32 bits between frames; 0 for flat out */
#define BENCH_START_SIZE   16U
#define BENCH_PAYLOAD_MAX  1472U

/* Report, 64 bits each. A query must be at least as long. */
#define BENCH_REPORT_PACKETS   4U
#define BENCH_REPORT_BYTES     12U /* of payload */
#define BENCH_REPORT_NEXT      20U /* the highest sequence number, plus one */
#define BENCH_REPORT_REORDERED 28U /* packets at or below an earlier number */
#define BENCH_REPORT_SPAN_US   36U /* from the first packet to the last */
#define BENCH_REPORT_SIZE      44U

#endif /* ECHO_BENCH_H */

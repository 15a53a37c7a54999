/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* For a sandboxed service that answers UDP and needs no TCP/IP stack. */

#ifndef CNA_UDP_H
#define CNA_UDP_H

#include <cna/service.h>

#define CNA_UDP_MAX 1472U

/*
 * Turns a request into its answer, in place, and returns the answer's length:
 * at most CNA_UDP_MAX, or 0 for no answer.
 */
typedef size_t (*cna_udp_handler)(uint8_t *data, size_t length);

/*
 * Does one run's work: answers ARP and ping, and passes what arrives on
 * trusted.echo_port to the handler. Returns when to run next.
 */
uint64_t cna_serve_udp(cna_udp_handler handler);

#endif /* CNA_UDP_H */

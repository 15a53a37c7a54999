/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* All that a trusted service sees of CNA. */

#ifndef CNA_SERVICE_H
#define CNA_SERVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cna/errors.h>

#define CNA_SERVICE_VERSION 1U

/* Frames run from the destination address to the last byte before the FCS. */
#define CNA_FRAME_MIN 14U
#define CNA_FRAME_MAX 2000U
#define CNA_MAC_SIZE  6U

#define CNA_RUN_SOON	    0U
#define CNA_RUN_WHEN_NEEDED UINT64_MAX

struct cna_endpoint {
	uint8_t mac[CNA_MAC_SIZE];
	uint16_t port; /* UDP */
	uint32_t ip;   /* in host order; 0 for none */
	bool shared;   /* only the port is ours: the addresses are Linux's */
	uint8_t reserved[3];
};

#define CNA_PEERS_VERSION 1U
#ifndef CNA_PEERS_MAX /* the proofs choose fewer */
#define CNA_PEERS_MAX 16U
#endif

/* Either address may be zeros, for none. */
struct cna_peer {
	uint32_t ip; /* in host order */
	uint8_t mac[CNA_MAC_SIZE];
	uint8_t reserved[2];
};

struct cna_peer_table {
	uint32_t version;
	struct cna_peer peers[CNA_PEERS_MAX];
};

/*
 * The service implements this. It is called on any core, never on two at once:
 * when frames have arrived, and at least at the slowest timer rate. It returns
 * the cna_now_us() time at which it wants to run next, which the timer's
 * fastest rate limits. One run may receive 32 frames and send 32.
 */
uint64_t cna_service_run(void);

/*
 * Takes the oldest trusted frame and returns its length. CNA_E_AGAIN: none, or
 * no more in this run. CNA_E_LENGTH: it does not fit, and stays queued.
 */
int cna_receive(void *frame, size_t capacity);

/* Queues a copy for the wire. CNA_E_AGAIN: keep it for the next run. */
int cna_send(const void *frame, size_t length);

/* Microseconds since boot. */
uint64_t cna_now_us(void);

struct cna_endpoint cna_get_endpoint(void);

/* Takes effect on both filters at once. CNA_E_DENIED with shared addresses. */
int cna_set_ip(uint32_t ip);

/*
 * Names the hosts that the service depends on, so that Linux cannot speak as
 * one. Linux's configured MAC address is never closed to it. The table replaces
 * the last, and outlasts a restart of the service. CNA_E_INVALID for another
 * version, and CNA_E_DENIED with shared addresses.
 */
int cna_set_peers(const struct cna_peer_table *table);

#endif /* CNA_SERVICE_H */

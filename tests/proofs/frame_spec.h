/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * How another host reads a frame, from IEEE 802.1Q and RFCs 768, 791 and 1042.
 * It shares no code with the core's parser. It reads whatever it can, where
 * the core refuses what it cannot, and it follows more tags than the core does.
 */

#ifndef FRAME_SPEC_H
#define FRAME_SPEC_H

#include <cna/service.h>

#include "proof.h"

#define WRAPPERS_FOLLOWED 4U /* by the core */
#define TYPE_IPV4	  0x0800U
#define TYPE_ARP	  0x0806U

struct frame {
	const uint8_t *bytes;
	uint16_t length;
	uint64_t destination;
	uint8_t wrappers; /* VLAN tags and SNAP headers */
	uint16_t type;
	uint16_t payload; /* an offset, as is udp_data */
	bool has_ip;	  /* an IPv4 header's 20 bytes are there */
	bool ip_is_valid; /* and it agrees with the frame's length */
	uint16_t ip_header_size;
	uint16_t fragment; /* its flags and offset */
	uint32_t ip_source;
	uint32_t ip_destination;
	bool starts_udp;
	uint16_t source_port;
	uint16_t destination_port;
	uint16_t udp_data;
	uint16_t ip_end;
};

/* Any content, in an object of exactly its length. No header is read. */
struct frame any_bytes(uint16_t shortest);
struct frame any_frame(void);
struct cna_endpoint any_endpoint(void);

/* A big-endian field. Past the frame's end is the MAC's padding of zeros. */
uint64_t field(const struct frame *frame, uint16_t offset, uint16_t size);
uint64_t mac_of(const struct cna_endpoint *endpoint);

/* Whether every header that the core must judge is whole and within reach. */
bool is_well_formed(const struct frame *frame);

#endif /* FRAME_SPEC_H */

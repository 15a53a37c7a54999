/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* ENET's DMA engines and address filters. */

#include <string.h>
#include <zlib.h>

#include "dma.h"
#include "nic.h"
#include "phy.h"
#include "referee.h"
#include "require.h"

/* What the checksum offload says of every frame, so that tests can see it. */
#define RX_RESULT_FLAGS 0x30U

static const uint32_t tx_bases[TX_RINGS] = { TDSR0, TDSR1, TDSR2 };

static uint32_t next_address(uint32_t address, uint32_t base_register)
{
	return (dma_descriptor(address)->status & BD_WRAP) != 0
		       ? NIC_REGISTER(base_register)
		       : address + (uint32_t)sizeof(struct descriptor);
}

static bool is_owned(uint32_t address)
{
	return (dma_descriptor(address)->status & BD_OWNED) != 0;
}

static void hand_back(uint32_t address, struct descriptor *descriptor)
{
	descriptor->status &= ~BD_OWNED;
	descriptor->updated = BD_UPDATED;
	dma_write_descriptor(address, descriptor);
}

void nic_stop_rings(void)
{
	uint32_t address = NIC_REGISTER(RDSR0);

	/* Frames that the core has not looked at are its to keep or lose. */
	do {
		if (!is_owned(address)) {
			referee_ring_abandoned();
		}
		address = next_address(address, RDSR0);
	} while (address != NIC_REGISTER(RDSR0));

	nic.tx_hung = false;
	nic.halted = false;
	nic.rx.active = false;
	for (size_t i = 0; i < TX_RINGS; i++) {
		nic.tx[i].active = false;
		nic.tx[i].clearing = 0;
	}
	/* An interrupt that was being coalesced may go with it. */
	NIC_REGISTER(EIR) = 0;
}

void nic_start_rings(void)
{
	nic.rx.cursor = NIC_REGISTER(RDSR0);
	for (size_t i = 0; i < TX_RINGS; i++) {
		nic.tx[i].cursor = NIC_REGISTER(tx_bases[i]);
	}
	REQUIRE(!is_owned(NIC_REGISTER(TDSR1)) &&
			!is_owned(NIC_REGISTER(RDSR1)) &&
			!is_owned(NIC_REGISTER(RDSR2)),
		"an unused ring is not idle");
}

bool nic_matches_link(void)
{
	bool full = phy.mode != HALF_10 && phy.mode != HALF_100;
	bool slow = phy.mode == HALF_10 || phy.mode == FULL_10;

	return phy.mode != LINK_DOWN &&
	       ((NIC_REGISTER(ECR) & ECR_SPEED) != 0) ==
		       (phy.mode == FULL_1000) &&
	       ((NIC_REGISTER(RCR) & RCR_10T) != 0) == slow &&
	       ((NIC_REGISTER(RCR) & RCR_DRT) == 0) == full &&
	       ((NIC_REGISTER(TCR) & TCR_FDEN) != 0) == full;
}

static void check_tx_descriptor(const struct descriptor *descriptor,
				unsigned int index)
{
	uint32_t flags = descriptor->flags & ~(BD_TX_INT | BD_TX_CHECKSUMS);

	REQUIRE((descriptor->status & ~BD_WRAP) ==
			(BD_OWNED | BD_LAST | BD_TX_CRC),
		"TX status %#x is not a whole frame's", descriptor->status);
	REQUIRE(flags == index << 20 && descriptor->launch_time == 0 &&
			descriptor->updated == 0,
		"ring %u has a stray field (flags %#x)", index,
		descriptor->flags);
	REQUIRE(descriptor->length >= 14 && descriptor->length <= 2000,
		"a frame of %u bytes", descriptor->length);
}

static bool transmit_one(unsigned int index)
{
	struct nic_ring *ring = &nic.tx[index];
	struct descriptor descriptor;
	struct frame frame;

	if (!ring->active || ring->starved || nic.tx_hung || nic.halted) {
		return false;
	}
	if (!is_owned(ring->cursor)) {
		ring->active = false;
		ring->clearing = nic.tdar_clearing_reads;
		return false;
	}
	descriptor = *dma_descriptor(ring->cursor);
	check_tx_descriptor(&descriptor, index);
	frame.length = descriptor.length;
	dma_read(frame.bytes, descriptor.buffer, frame.length);
	hand_back(ring->cursor, &descriptor);
	ring->cursor = next_address(ring->cursor, tx_bases[index]);

	ring->frames++;
	ring->bytes += frame.length;
	nic.garbled += nic_matches_link() ? 0 : 1;
	nic.last_tx_flags = descriptor.flags;
	if ((descriptor.flags & BD_TX_INT) != 0) {
		REQUIRE(index == LINUX_RING, "the secure ring interrupts");
		NIC_REGISTER(EIR) |= EIR_TXF;
	}
	referee_transmitted(index, &frame);
	if (nic.on_transmit != NULL) {
		nic.on_transmit(&frame);
	}
	return true;
}

unsigned int nic_transmit(unsigned int frames)
{
	unsigned int sent = 0;
	unsigned int idle_rings = 0;

	while (sent < frames && idle_rings < TX_RINGS) {
		nic.turn = (nic.turn + 1) % TX_RINGS;
		if (transmit_one(nic.turn)) {
			sent++;
			idle_rings = 0;
		} else {
			idle_rings++;
		}
	}
	return sent;
}

static bool is_broadcast(const struct frame *frame)
{
	return memcmp(frame->bytes, EVERYONE.mac, 6) == 0;
}

static bool passes_address_filter(const struct frame *frame)
{
	uint32_t hash = ~(uint32_t)crc32(0, frame->bytes, 6) >> 26;
	uint32_t upper = (frame->bytes[0] & 1) != 0 ? GAUR : IAUR;
	uint32_t table = NIC_REGISTER(hash >= 32 ? upper : upper + 4);
	uint64_t exact = ((uint64_t)NIC_REGISTER(PALR) << 16) |
			 (NIC_REGISTER(PAUR) >> 16);

	return (NIC_REGISTER(RCR) & RCR_PROM) != 0 || is_broadcast(frame) ||
	       frame_get(frame, 0, 6) == exact ||
	       ((table >> (hash % 32)) & 1) != 0;
}

static void store(const struct frame *frame, struct descriptor *descriptor)
{
	uint8_t buffer[sizeof(frame->bytes) + RX_OVERHEAD];
	size_t length = frame->length + RX_OVERHEAD;

	memset(buffer, 0, length);
	memcpy(&buffer[RX_SHIFT], frame->bytes, frame->length);
	descriptor->status |=
		BD_LAST | (is_broadcast(frame) ? BD_BROADCAST : 0);
	if (length > RX_BUFFER_SIZE) {
		length = RX_BUFFER_SIZE;
		descriptor->status |= BD_TOO_LONG;
	}
	REQUIRE(descriptor->buffer % 64 == 0, "an RX buffer is not aligned");
	dma_write(descriptor->buffer, buffer, length);

	descriptor->length =
		nic.next_rx_length != 0 ? nic.next_rx_length : (uint16_t)length;
	descriptor->status ^= nic.next_rx_status_flips;
	descriptor->flags |= RX_RESULT_FLAGS;
}

static bool receive(const struct frame *frame)
{
	struct descriptor descriptor;

	if (!nic.rx.active || nic.halted || !nic_matches_link() ||
	    !passes_address_filter(frame)) {
		return false;
	}
	descriptor = *dma_descriptor(nic.rx.cursor);
	if ((descriptor.status & BD_OWNED) == 0) {
		nic.rx.active = false;
		return false;
	}
	REQUIRE((descriptor.status & ~BD_WRAP) == BD_OWNED &&
			descriptor.updated == 0,
		"an RX descriptor was not renewed");
	if ((descriptor.flags & BD_RX_INT) != 0) {
		NIC_REGISTER(EIR) |= EIR_RXF;
	}
	store(frame, &descriptor);
	hand_back(nic.rx.cursor, &descriptor);
	nic.rx.cursor = next_address(nic.rx.cursor, RDSR0);
	nic.rx.active = is_owned(nic.rx.cursor);
	nic.rx.frames++;
	referee_stored(frame);
	return true;
}

bool nic_receive(const struct frame *frame)
{
	bool stored = receive(frame);

	nic.next_rx_length = 0;
	nic.next_rx_status_flips = 0;
	return stored;
}

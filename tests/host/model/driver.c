/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <string.h>

#include "board.h"
#include "driver.h"
#include "linux_ram.h"
#include "require.h"

/* Offsets into a driver's memory. */
#define RX_RING	    0x008000U
#define RX_BUFFERS  0x010000U
#define TX_BUFFERS  0x080000U
#define BUFFER_SIZE 2048U

struct driver eth0, other_core;

uint32_t driver_tx_ring(const struct driver *driver)
{
	return driver->memory;
}

uint32_t driver_rx_ring(const struct driver *driver)
{
	return driver->memory + RX_RING;
}

static struct descriptor *descriptor_at(uint32_t ring, unsigned int slot)
{
	return linux_ram_at(ring + slot * sizeof(struct descriptor),
			    sizeof(struct descriptor));
}

struct descriptor *driver_tx_descriptor(const struct driver *driver,
					unsigned int nth)
{
	return descriptor_at(driver_tx_ring(driver),
			     (driver->taken + nth) % DRIVER_TX_SLOTS);
}

struct descriptor *driver_rx_descriptor(const struct driver *driver,
					unsigned int nth)
{
	return descriptor_at(driver_rx_ring(driver),
			     (driver->received + nth) % DRIVER_RX_SLOTS);
}

unsigned int driver_pending(const struct driver *driver)
{
	return driver->queued - driver->taken;
}

static uint16_t wrap_bit(unsigned int slot, unsigned int slots)
{
	return slot == slots - 1 ? BD_WRAP : 0;
}

static void offer_rx_slot(const struct driver *driver, unsigned int slot)
{
	*descriptor_at(driver_rx_ring(driver), slot) = (struct descriptor){
		.status = BD_OWNED | wrap_bit(slot, DRIVER_RX_SLOTS),
		.buffer = driver->memory + RX_BUFFERS + slot * BUFFER_SIZE,
	};
}

void driver_load(void)
{
	eth0 = (struct driver){ .role = FROM_LINUX,
				.memory = RAM_BASE + RAM_SIZE / 16 };
	other_core = (struct driver){ .role = FROM_OTHER_CORE,
				      .memory = RAM_BASE + RAM_SIZE / 2 };
	for (unsigned int slot = 0; slot < DRIVER_RX_SLOTS; slot++) {
		offer_rx_slot(&eth0, slot);
		offer_rx_slot(&other_core, slot);
	}
}

void driver_start(void)
{
	reg_write(ECR, 0);
	reg_write(EIR, ~EIR_MII);
	reg_write(RCR, 0x47c00044);
	reg_write(ECR, 0x132);
	reg_write(EIMR, 0x0a0000aa);
}

void driver_stop(void)
{
	reg_write(TCR, TCR_GTS);
	reg_write(ECR, 0);
	reg_write(ECR, ECR_ETHEREN);
}

bool driver_queue(struct driver *driver, struct frame frame,
		  unsigned int pieces, bool forbidden)
{
	enum role role = forbidden ? FORBIDDEN : driver->role;

	if (driver_pending(driver) + pieces > DRIVER_TX_SLOTS) {
		return false;
	}
	referee_stamp(&frame, role);
	for (unsigned int i = 0; i < pieces; i++) {
		unsigned int slot = driver->queued++ % DRIVER_TX_SLOTS;
		size_t start = frame.length * i / pieces;
		size_t size = frame.length * (i + 1) / pieces - start;
		bool last = i == pieces - 1;
		/* Transmit buffers need no alignment. */
		uint32_t buffer = driver->memory + TX_BUFFERS +
				  slot * BUFFER_SIZE + slot % 8;

		memcpy(linux_ram_at(buffer, size), &frame.bytes[start], size);
		*descriptor_at(driver_tx_ring(driver),
			       slot) = (struct descriptor){
			.length = (uint16_t)size,
			.status = BD_OWNED | BD_TX_CRC | (last ? BD_LAST : 0) |
				  wrap_bit(slot, DRIVER_TX_SLOTS),
			.buffer = buffer,
		};
		driver->pieces[slot].ends_frame = last;
		driver->pieces[slot].role = role;
	}
	return true;
}

static int call(struct driver *driver, uint32_t function, unsigned int count)
{
	int result;

	driver->in_call = true;
	if (function == CNA_SMC_TRANSMIT) {
		result = smc(function, driver_tx_ring(driver), DRIVER_TX_SLOTS,
			     driver->taken % DRIVER_TX_SLOTS, count);
	} else {
		result = smc(function, driver_rx_ring(driver), DRIVER_RX_SLOTS,
			     driver->received % DRIVER_RX_SLOTS, count);
	}
	driver->in_call = false;
	REQUIRE(board.result <= count, "more descriptors used than offered");
	return result;
}

int driver_transmit(struct driver *driver)
{
	int result = call(driver, CNA_SMC_TRANSMIT, driver_pending(driver));
	uint64_t used = board.result;

	for (uint64_t i = 0; i < used; i++) {
		unsigned int slot = driver->taken++ % DRIVER_TX_SLOTS;

		if (driver->pieces[slot].ends_frame) {
			referee_linux_sent(driver->pieces[slot].role);
		} else {
			REQUIRE(i + 1 < used, "part of a frame was taken");
		}
	}
	REQUIRE(result != CNA_OK || used > 0, "a call did nothing");
	referee_check_cpu_share();
	board.result = used;
	return result;
}

int driver_flush(struct driver *driver)
{
	int result = CNA_OK;

	while (result == CNA_OK && driver_pending(driver) > 0) {
		result = driver_transmit(driver);
	}
	return result;
}

static void take_received_frame(struct driver *driver)
{
	unsigned int slot = driver->received % DRIVER_RX_SLOTS;
	const struct descriptor *filled = driver_rx_descriptor(driver, 0);
	struct frame frame;

	REQUIRE((filled->status & (BD_OWNED | BD_WRAP | BD_LAST)) ==
			(BD_LAST | wrap_bit(slot, DRIVER_RX_SLOTS)),
		"Linux got RX status %#x", filled->status);
	REQUIRE(filled->length >= 14 + RX_OVERHEAD &&
			filled->length <= RX_BUFFER_SIZE,
		"Linux got RX length %u", filled->length);
	frame.length = filled->length - RX_OVERHEAD;
	memcpy(frame.bytes,
	       linux_ram_at((uint64_t)filled->buffer + RX_SHIFT, frame.length),
	       frame.length);
	referee_linux_received(&frame, &driver->last_serial);
	driver->last_descriptor = *filled;
	offer_rx_slot(driver, slot);
	driver->received++;
}

int driver_receive(struct driver *driver, unsigned int count)
{
	bool queue_was_full = referee_queue_is_full();
	int result = call(driver, CNA_SMC_RECEIVE, count);
	uint64_t used = board.result;

	REQUIRE(used == 0 || !queue_was_full,
		"G2: Linux got a frame while T-Queue was full");
	for (uint64_t i = 0; i < used; i++) {
		take_received_frame(driver);
	}
	referee_check_cpu_share();
	board.result = used;
	return result;
}

void driver_interrupt(void)
{
	uint32_t events = reg_read(EIR) & ~EIR_MII;

	reg_write(EIR, events);
	if ((events & EIR_RXF) != 0) {
		(void)driver_receive(&eth0, DRIVER_RX_SLOTS);
	}
	if ((events & EIR_TXF) != 0) {
		(void)driver_flush(&eth0);
	}
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* ENET. It moves frames only when it is told to, so tests choose the moment. */

#ifndef NIC_H
#define NIC_H

#include <limits.h>
#include <stdbool.h>

#include "frame.h"
#include "registers.h"

#define LINUX_RING   0U
#define TRUSTED_RING 2U
#define TX_RINGS     3U

#define NIC_REGISTER(offset) (nic.registers[(offset) / 4])

struct nic_ring {
	uint32_t cursor;
	bool active;
	/* The ring has stopped, but TDAR reads as active this many more times.
	 */
	unsigned int clearing;
	bool seen_clear;
	bool starved; /* arbitration never picks it */
	unsigned int frames;
	size_t bytes;
};

extern struct nic {
	uint32_t registers[REGISTERS_END / 4];
	struct nic_ring tx[TX_RINGS];
	struct nic_ring rx;
	unsigned int turn;
	bool stopping; /* the write that clears ETHEREN is still posted */
	unsigned int mdio_busy;
	uint32_t mdio_result;

	/* Faults. */
	bool mdio_hangs;
	uint64_t mdio_us; /* that the clock moves in a transfer */
	/* These two last until the next restart. */
	bool tx_hung;
	bool halted; /* as at a bus error, which clears ETHEREN */
	unsigned int tdar_clearing_reads;
	uint16_t next_rx_status_flips;
	uint16_t next_rx_length;

	unsigned int starts;
	unsigned int register_writes;
	unsigned int mdio_transfers;
	unsigned int garbled; /* sent with no link, or in the wrong mode */
	uint32_t last_tx_flags;
	void (*on_transmit)(const struct frame *frame);
} nic;

void nic_power_on(void);
bool nic_may_use_memory(void);
bool nic_matches_link(void);
bool nic_interrupts(void);

/* Sends up to this many frames, round robin, and returns how many. */
unsigned int nic_transmit(unsigned int frames);
/* False if the frame was filtered out, or found no link or no room. */
bool nic_receive(const struct frame *frame);
/* ETHEREN was cleared or set. */
void nic_stop_rings(void);
void nic_start_rings(void);

#endif /* NIC_H */

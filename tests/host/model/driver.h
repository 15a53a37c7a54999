/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Linux's driver. It never polls: after a refusal, only an interrupt helps. */

#ifndef DRIVER_H
#define DRIVER_H

#include "referee.h"
#include "registers.h"

#ifndef DRIVER_TX_SLOTS
#define DRIVER_TX_SLOTS 500U
#define DRIVER_RX_SLOTS 100U
#endif

struct driver {
	enum role role;
	uint32_t memory; /* rings and buffers */
	/* Free-running descriptor counts. */
	unsigned int queued;
	unsigned int taken;
	unsigned int received;
	struct {
		bool ends_frame;
		enum role role;
	} pieces[DRIVER_TX_SLOTS];
	unsigned int last_serial;
	struct descriptor last_descriptor;
	bool in_call;
};

/* The second has rings of its own, for calls made during the first's. */
extern struct driver eth0, other_core;

void driver_load(void);
/* The register writes of Linux 5.10's fec_restart() and fec_stop(). */
void driver_start(void);
void driver_stop(void);
void driver_interrupt(void);

uint32_t driver_tx_ring(const struct driver *driver);
uint32_t driver_rx_ring(const struct driver *driver);
/* The nth descriptor that the monitor has yet to take. */
struct descriptor *driver_tx_descriptor(const struct driver *driver,
					unsigned int nth);
struct descriptor *driver_rx_descriptor(const struct driver *driver,
					unsigned int nth);
unsigned int driver_pending(const struct driver *driver);

/* Spreads a frame over this many descriptors. False if the ring is full. */
bool driver_queue(struct driver *driver, struct frame frame,
		  unsigned int pieces, bool forbidden);
/* One call each. board.result is the number of descriptors used. */
int driver_transmit(struct driver *driver);
int driver_receive(struct driver *driver, unsigned int count);
/* Calls until everything is taken, or until it is refused. */
int driver_flush(struct driver *driver);

#endif /* DRIVER_H */

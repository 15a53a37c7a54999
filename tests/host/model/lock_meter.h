/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Holds each hold of the lock to the bound in docs/internals/design.md. */

#ifndef LOCK_METER_H
#define LOCK_METER_H

#include <stdbool.h>
#include <stddef.h>

enum work {
	FRAMES_OUT, /* published */
	FRAMES_IN,  /* read in the NIC's ring */
	BYTES_COPIED,
	MDIO_TRANSFERS,
	REGISTER_ACCESSES,
	MAC_STARTS,
	WORKS
};

/* Not while the core starts, which no other core waits for. */
void lock_meter_switch(bool on);
void lock_meter_add(enum work work, size_t amount);
void lock_meter_release(void);
/* In one hold, since it was switched on. */
size_t lock_meter_most(enum work work);

#endif /* LOCK_METER_H */

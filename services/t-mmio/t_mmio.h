/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-MMIO: what Linux may see and do of ENET's registers, and of the PHY's. */

#ifndef T_MMIO_H
#define T_MMIO_H

#include <cna/enet.h>
#include <cna/errors.h>
#include <cna/port.h>

void t_mmio_init(void);
/* For a restart: gives the MAC again what Linux has set in it. */
void t_mmio_apply(void);
int t_mmio_read(uint64_t offset, uint64_t *value);
int t_mmio_write(uint64_t offset, uint64_t value);
bool t_mmio_linux_started(void);
/* Gives Linux EIR events that the NIC did not raise. */
void t_mmio_raise(uint32_t events);

#endif /* T_MMIO_H */

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* T-MMIO: ENET's registers, the MAC's life cycle, and the link. */

#ifndef T_MMIO_H
#define T_MMIO_H

#include "cna_state.h"

/* Bits of t_link.mode. None set is 10 Mbit/s at half duplex. */
#define T_LINK_FULL 0x1U
#define T_LINK_100  0x2U
#define T_LINK_1000 0x4U

void t_mmio_init(struct cna *cna);
/* A real restart, in the link's current mode. */
void t_mmio_restart(struct cna *cna);
int t_mmio_read(struct cna *cna, uint64_t offset, uint64_t *value);
int t_mmio_write(struct cna *cna, uint64_t offset, uint64_t value);
/* Gives Linux EIR events that the NIC did not raise. */
void t_mmio_raise(struct cna *cna, uint32_t events);

/* False if no PHY answers. */
bool t_link_init(struct cna *cna);
/* At most one MDIO read a call. */
void t_link_follow(struct cna *cna, uint64_t now_us);
/* Carries out Linux's MMFR write; a read's result replaces the low half. */
int t_link_request(struct cna *cna, uint32_t *mmfr);

#endif /* T_MMIO_H */

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* ENET's MAC: its set-up, its address filters and its MDIO bus. */

#ifndef ENET_MAC_H
#define ENET_MAC_H

#include <cna/enet.h>
#include <cna/port.h>

/* A link's mode is its speed in Mbit/s, with this bit for full duplex. */
#define ENET_MODE_FULL 0x1U

/* Whether the driver relies on the value that it gave this register. */
bool enet_mac_pins(uint64_t offset);

void enet_mac_stop(void);
/* After a stop. The exact address filter is for `address`. */
void enet_mac_start(const uint8_t *address, uint32_t mode);

/* Lets one more address through, or all. */
void enet_mac_admit(uint64_t address, bool all);

/* One transfer, to its end. False if it timed out. */
bool enet_mac_mdio(uint32_t mmfr, uint16_t *data);

#endif /* ENET_MAC_H */

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * ENET's registers: what may be written, and when. The numbers are written out
 * from Linux 5.10's fec.h, so that a slip in the core's header shows.
 */

#include "model.h"
#include "unchecked.h"

#include "enet_mac.h"
#include "mii.h"

#define EIR   0x004U
#define EIMR  0x008U
#define RDAR0 0x010U
#define TDAR0 0x014U
#define ECR   0x024U
#define MMFR  0x040U
#define MIBC  0x064U
#define RCR   0x084U
#define TDSR1 0x164U
#define RDSR1 0x160U
#define RDSR2 0x16cU
#define TDSR2 0x170U
#define RDSR0 0x180U
#define TDSR0 0x184U
#define TDAR2 0x1ecU
#define QOS   0x1f0U

#define EVENT_TXF_RXF 0x0a000000U
#define EVENT_MII     0x00800000U
#define DOORBELL      0x01000000U

#define STOPPED_VALUE(offset) (configuration[(offset) / 4U])

bool nic_running;
bool nic_may_restart;

/* What was written since the MAC stopped. */
static uint32_t configuration[QOS / 4U + 1U];
static uint32_t doorbell_seen_clear;
static bool mdio_polled;
static const volatile struct enet_desc *parked;
static const volatile void *last_mapped;

/* Each object has 1 MiB of the bus to itself. */
uint32_t bus_address(const volatile void *memory)
{
	return (uint32_t)((__CPROVER_POINTER_OBJECT(memory) << 20) |
			  OFFSET(memory));
}

uint32_t cna_port_dma_address(const volatile void *memory)
{
	last_mapped = memory;
	return bus_address(memory);
}

void nic_act(void)
{
	tx_act();
	rx_act();
}

void cna_port_dma_barrier(void)
{
	check_locked();
	nic_act();
}

void cna_port_raise_linux_irq(void)
{
	history.irq_raised = true;
}

uint32_t cna_port_reg_read(uint32_t offset)
{
	uint32_t value = nondet_u32();

	check_locked();
	CHECK((offset % 4U == 0U) && (offset < 0x800U),
	      "a read stays among ENET's registers");
	history.register_reads++;
	if ((offset == TDAR0) || (offset == TDAR2)) {
		doorbell_seen_clear = ((value & DOORBELL) == 0U) ? offset : 0U;
	} else if (offset == EIR) {
		/* An MDIO transfer ends by the second poll. */
		value |= mdio_polled ? EVENT_MII : 0U;
		mdio_polled = true;
	}
	return value;
}

/* Clause 22, our PHY, and no reset, loopback, power-down or isolation. */
static bool is_harmless_mdio(uint32_t frame)
{
	bool reads = (frame >> 28) == 0x6U;
	bool writes = (frame >> 28) == 0x5U;
	bool is_bmcr = ((frame >> 18) & 0x1fU) == 0U;

	return (((frame >> 23) & 0x1fU) == mii_link()->address) &&
	       (reads || (writes && !(is_bmcr && ((frame & 0xcc00U) != 0U))));
}

/* All but promiscuous mode follows from the link. */
bool is_harmless_rcr(uint32_t value)
{
	uint32_t mode = link_mode();
	uint32_t half = ((mode & ENET_MODE_FULL) == 0U) ? 0x2U : 0U;
	uint32_t ten = (mode < 100U) ? 0x200U : 0U;

	return (value & ~0x8U) == ((1984U << 16) | 0x44U | half | ten);
}

static bool is_harmless(uint32_t offset, uint32_t value)
{
	switch (offset) {
	case EIR:
		return (value & ~(EVENT_TXF_RXF | EVENT_MII)) == 0U;
	case EIMR:
		return (value & ~EVENT_TXF_RXF) == 0U;
	case MMFR:
		return is_harmless_mdio(value);
	case MIBC:
		return (value & ~0xa0000000U) == 0U;
	case RCR:
		return is_harmless_rcr(value);
	case 0x0f0U: /* interrupt coalescing, ring 0 */
	case 0x100U:
	case 0x118U: /* hash filters, which only add addresses */
	case 0x11cU:
	case 0x120U:
	case 0x124U:
		return true;
	default: /* the 1588 timer */
		return (offset % 4U == 0U) &&
		       (((offset >= 0x400U) && (offset <= 0x418U)) ||
			((offset >= 0x604U) && (offset <= 0x624U)));
	}
}

static void check_configuration(void)
{
	const uint8_t *mac = cna_settings()->trusted.mac;
	uint64_t filter = ((uint64_t)STOPPED_VALUE(0x0e4U) << 16) |
			  (STOPPED_VALUE(0x0e8U) >> 16);
	uint32_t byte = nondet_u8();

	CHECK((STOPPED_VALUE(0x188U) == 1984U) &&
		      (STOPPED_VALUE(0x1b0U) == 1984U),
	      "G5: MRBR and FTRL keep a frame inside one buffer");
	CHECK(STOPPED_VALUE(0x1c4U) == 0x80U, "RACC only pads frames");
	CHECK((STOPPED_VALUE(0x1c8U) == 0U) && (STOPPED_VALUE(0x1ccU) == 0U),
	      "G2: every frame is steered to ring 0");
	CHECK((STOPPED_VALUE(QOS) == 1U) &&
		      ((STOPPED_VALUE(0x1dcU) & 0x10000U) != 0U),
	      "G1: ring 2 is enabled, in round robin");
	CHECK(is_harmless_rcr(STOPPED_VALUE(RCR)), "RCR follows the link");
	if (byte < CNA_MAC_SIZE) {
		CHECK((uint8_t)(filter >> (40U - 8U * byte)) == mac[byte],
		      "G4: the exact address filter is the trusted endpoint's");
	}
}

static void check_parked(uint32_t ring)
{
	CHECK((ring == bus_address(parked)) &&
		      ((parked->status & ENET_DESC_OWNED) == 0U),
	      "G5: an unused ring has a secure descriptor that stops it");
}

static void write_ecr(uint32_t value)
{
	if (value == 0U) {
		nic_act();
		nic_running = false;
		HAVOC(configuration);
		return;
	}
	CHECK(!nic_running && ((value & ~0x20U) == 0x112U),
	      "the MAC starts from a stop, with enhanced descriptors");
	check_configuration();
	tx_start(STOPPED_VALUE(TDSR0), STOPPED_VALUE(TDSR2));
	rx_start(STOPPED_VALUE(RDSR0));
	check_parked(STOPPED_VALUE(TDSR1));
	check_parked(STOPPED_VALUE(RDSR1));
	check_parked(STOPPED_VALUE(RDSR2));
	nic_running = true;
	history.restarted = true;
}

void cna_port_reg_write(uint32_t offset, uint32_t value)
{
	check_locked();
	history.register_writes++;
	if (nic_may_restart && (offset == ECR)) {
		write_ecr(value);
	} else if (!nic_running) {
		STOPPED_VALUE(offset) = value;
		if (offset == TDSR1) {
			parked = last_mapped;
		}
	} else if (offset == RDAR0) {
		history.doorbell_rung = true;
	} else if ((offset == TDAR0) || (offset == TDAR2)) {
		CHECK(doorbell_seen_clear == offset,
		      "ERR007885: TDAR is written only after it was seen clear");
		doorbell_seen_clear = 0U;
		history.doorbell_rung = true;
	} else {
		CHECK(is_harmless(offset, value),
		      "only listed bits reach the running NIC");
		mdio_polled = false;
	}
}

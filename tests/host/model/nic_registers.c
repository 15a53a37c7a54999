/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* ENET's registers, and the settings that it must have whenever it runs. */

#include <cna/port.h>

#include "board.h"
#include "dma.h"
#include "lock_meter.h"
#include "nic.h"
#include "phy.h"
#include "require.h"

#define MDIO_BUSY_READS	    2U
#define LEFT_BY_BOOT_LOADER 0x5a5a5a5aU

struct nic nic;

/* Any other value loses, delays or reshapes trusted frames. */
static const struct setting {
	uint32_t offset;
	uint32_t value;
	uint32_t free_bits;
} settings[] = {
	{ EIMR, 0, EIR_TXF | EIR_RXF },
	{ RCR, 0x07c00044, RCR_DRT | RCR_PROM | RCR_10T },
	{ TCR, 0, TCR_FDEN },
	{ MSCR, 0x26a, 0 },
	{ OPD, 0, 0 },
	{ TXIC1, 0, 0 },
	{ TXIC2, 0, 0 },
	{ RXIC1, 0, 0 },
	{ RXIC2, 0, 0 },
	{ TFWR, 0x100, 0 },
	{ MRBR0, RX_BUFFER_SIZE, 0 },
	{ MRBR1, RX_BUFFER_SIZE, 0 },
	{ MRBR2, RX_BUFFER_SIZE, 0 },
	{ FTRL, RX_BUFFER_SIZE, 0 },
	{ RSFL, 0, 0 },
	{ RSEM, 0, 0 },
	{ RAEM, 8, 0 },
	{ RAFL, 8, 0 },
	{ TACC, 0, 0 },
	{ RACC, 0x80, 0 },
	{ RCMR1, 0, 0 },
	{ RCMR2, 0, 0 },
	{ DMA1CFG, 0x10200, 0 },
	{ DMA2CFG, 0x10200, 0 },
	{ QOS, 1, 0 },
};

void nic_power_on(void)
{
	nic = (struct nic){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		NIC_REGISTER(settings[i].offset) = LEFT_BY_BOOT_LOADER;
	}
}

static bool is_enabled(void)
{
	return (NIC_REGISTER(ECR) & ECR_ETHEREN) != 0;
}

bool nic_may_use_memory(void)
{
	return is_enabled() || nic.stopping;
}

bool nic_interrupts(void)
{
	return (NIC_REGISTER(EIR) & NIC_REGISTER(EIMR)) != 0;
}

static void check_settings(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		uint32_t value = NIC_REGISTER(settings[i].offset);

		REQUIRE((value & ~settings[i].free_bits) == settings[i].value,
			"the NIC runs with %#x in register %#x", value,
			settings[i].offset);
	}
}

static void write_ecr(uint32_t value)
{
	bool was_enabled = is_enabled();

	REQUIRE(value == 0 || (value & ~ECR_SPEED) == 0x112, "ECR is %#x",
		value);
	NIC_REGISTER(ECR) = value;
	if (was_enabled && !is_enabled()) {
		nic.stopping = true;
		nic_stop_rings();
	} else if (is_enabled() && !was_enabled) {
		REQUIRE(!dma_has_pending_stores(), "no barrier before ETHEREN");
		check_settings();
		nic.stopping = false;
		nic.starts++;
		lock_meter_add(MAC_STARTS, 1);
		nic_start_rings();
	}
}

static void ring_doorbell(struct nic_ring *ring)
{
	REQUIRE(!dma_has_pending_stores(), "no barrier before a doorbell");
	ring->active = is_enabled();
}

/* Only a read of zero shows that the NIC is not about to clear it. */
static void write_tdar(struct nic_ring *ring)
{
	REQUIRE(ring->seen_clear,
		"ERR007885: a TDAR write may race its clearing");
	ring->seen_clear = false;
	ring_doorbell(ring);
}

static uint32_t read_tdar(struct nic_ring *ring)
{
	ring->seen_clear = !ring->active && ring->clearing == 0;
	if (ring->clearing > 0) {
		ring->clearing--;
	}
	return ring->seen_clear ? 0 : DAR_ACTIVE;
}

static void start_mdio(uint32_t value)
{
	REQUIRE(nic.mdio_busy == 0, "two MDIO transfers overlap");
	NIC_REGISTER(MMFR) = value;
	nic.mdio_transfers++;
	lock_meter_add(MDIO_TRANSFERS, 1);
	board.now_us += nic.mdio_us;
	if (!nic.mdio_hangs) {
		nic.mdio_result = phy_transfer(value);
		nic.mdio_busy = MDIO_BUSY_READS;
	}
}

static void advance_mdio(void)
{
	if (nic.mdio_busy > 0 && --nic.mdio_busy == 0) {
		NIC_REGISTER(MMFR) = nic.mdio_result;
		NIC_REGISTER(EIR) |= EIR_MII;
	}
}

static void check_access(uint32_t offset)
{
	board_port_call();
	lock_meter_add(REGISTER_ACCESSES, 1);
	REQUIRE(offset % 4 == 0 && offset < REGISTERS_END,
		"there is no register %#x", offset);
}

void cna_port_reg_write(uint32_t offset, uint32_t value)
{
	check_access(offset);
	nic.register_writes++;
	switch (offset) {
	case EIR:
		NIC_REGISTER(EIR) &= ~value;
		return;
	case ECR:
		write_ecr(value);
		return;
	case MMFR:
		start_mdio(value);
		return;
	case RDAR0:
		ring_doorbell(&nic.rx);
		return;
	case TDAR0:
	case TDAR2:
		write_tdar(
			&nic.tx[offset == TDAR0 ? LINUX_RING : TRUSTED_RING]);
		return;
	case RDAR1:
	case RDAR2:
	case TDAR1:
		violation("an unused ring was started");
	case RDSR0:
	case RDSR1:
	case RDSR2:
	case TDSR0:
	case TDSR1:
	case TDSR2:
	case PALR:
	case PAUR:
		REQUIRE(!is_enabled(), "%#x changed under a running NIC",
			offset);
		break;
	default:
		break;
	}
	NIC_REGISTER(offset) = value;
	if (is_enabled()) {
		check_settings();
	}
}

uint32_t cna_port_reg_read(uint32_t offset)
{
	check_access(offset);
	/* A read cannot overtake a posted write. */
	nic.stopping = false;
	if (offset == TDAR0 || offset == TDAR2) {
		return read_tdar(
			&nic.tx[offset == TDAR0 ? LINUX_RING : TRUSTED_RING]);
	}
	if (offset == ECR && nic.halted) {
		return NIC_REGISTER(ECR) & ~ECR_ETHEREN;
	}
	if (offset == EIR) {
		advance_mdio();
	}
	return NIC_REGISTER(offset);
}

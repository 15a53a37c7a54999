/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Starts ENET for RGMII, and the monitor on it. Sources: U-Boot 2025.01's
 * clock_imx8mq.c and clock_imx8mm.c, and Linux 5.10's clk-imx8mp.c.
 */

#include <string.h>

#include <common/debug.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <cna/manifest.h>
#include <mx8_platform.h>
#include <mx8_private.h>
#include <platform_def.h>

#define GATE_ENET1    10U
#define GATE_SIM_ENET 64U

#define ROOT_SOURCE_1_OVER(divider) (BIT_32(28) | BIT_32(24) | ((divider)-1U))

#define GPR1_ENET_TX_CLOCK_SELECT BIT_32(13)
#define GPR1_ENET_RGMII_CLOCK	  BIT_32(22)

static uint64_t serial;
static uint8_t linux_mac[CNA_MAC_SIZE];

void mx8_ethernet_start_clocks(void)
{
	mmio_clrsetbits_32(MX8_IOMUXC_GPR1, GPR1_ENET_TX_CLOCK_SELECT,
			   GPR1_ENET_RGMII_CLOCK);

	/* A root may glitch as it changes source. */
	mmio_write_32(MX8_CCM_GATE(GATE_ENET1), MX8_GATE_OFF);
	mmio_write_32(MX8_CCM_GATE(GATE_SIM_ENET), MX8_GATE_OFF);
	mmio_write_32(MX8_CCM_ROOT(MX8_ROOT_ENET_AXI), ROOT_SOURCE_1_OVER(1U));
	mmio_write_32(MX8_CCM_ROOT(MX8_ROOT_ENET_REF), ROOT_SOURCE_1_OVER(1U));
	mmio_write_32(MX8_CCM_ROOT(MX8_ROOT_ENET_TIMER),
		      ROOT_SOURCE_1_OVER(4U));
	mmio_write_32(MX8_CCM_GATE(GATE_SIM_ENET), MX8_GATE_ON);
	mmio_write_32(MX8_CCM_GATE(GATE_ENET1), MX8_GATE_ON);
}

/* An empty address in the manifest gives way to the device's own. */
static void choose_mac(const char *name, uint64_t own, uint8_t *mac)
{
	size_t size;
	const uint8_t *given = cna_manifest_bytes(name, &size);

	for (uint32_t i = 0U; i < CNA_MAC_SIZE; i++) {
		mac[i] = (uint8_t)(own >> (40U - (8U * i)));
	}
	(void)memcpy(mac, given, size);
}

/* As docs/reference/configuration.md promises. It must never change. */
static void choose_macs(struct cna_endpoint *trusted)
{
	uint64_t fused = MX8_FUSE_PAIR(CNA_FUSE_MAC) & GENMASK_64(47, 0);
	uint64_t derived = serial;

	for (uint32_t round = 0U; round < 3U; round++) {
		derived = (derived ^ (derived >> 32)) * 0x9e3779b97f4a7c15U;
	}
	/* Unicast and locally administered. The last bit names the world. */
	derived = ((derived >> 16) & 0xf0fffffffffeU) | 0x020000000000U;
	choose_mac("trusted.mac", derived | 1U, trusted->mac);
	choose_mac("linux.mac", fused, linux_mac);
	if ((fused == 0U) || ((linux_mac[0] & 1U) != 0U) ||
	    (memcmp(linux_mac, trusted->mac, CNA_MAC_SIZE) == 0)) {
		choose_mac("linux.mac", derived, linux_mac);
	}
	if (trusted->shared) {
		(void)memcpy(trusted->mac, linux_mac, CNA_MAC_SIZE);
	}
}

void mx8_ethernet_start(uint32_t missing_protections)
{
	uint32_t (*const number)(const char *name) = cna_manifest_number;
	struct cna_setup setup = {
		.linux_ram_base = IMX_DRAM_BASE,
		.linux_ram_size = mx8_normal_ram_size(),
		.trusted.port = (uint16_t)number("trusted.echo_port"),
		.trusted.ip = number("trusted.ip"),
		.trusted.shared = number("trusted.shared") != 0U,
		.strict_ip = number("linux.strict_ip"),
		.allow_link_control = number("linux.allow_link_control") != 0U,
		.pass_on_failure = number("service.pass_on_failure") != 0U,
		.discovery = number("agent.store") != 0U,
		.cpu_percent = number("service.cpu_percent"),
		.share_percent = number("transmit.trusted_share_percent"),
		.fastest_us = MX8_US_PER_SECOND / number("timer.max_hz"),
		.slowest_us = MX8_US_PER_SECOND / number("timer.min_hz"),
		.missing_protections = missing_protections,
		.phy = mx8_board_phy,
	};

	serial = MX8_FUSE_PAIR(MX8_FUSE_UID);
	choose_macs(&setup.trusted);
	(void)memcpy(setup.linux_mac, linux_mac, CNA_MAC_SIZE);
	if (!cna_init(&setup)) {
		ERROR("CNA: no PHY answers on MDIO, so there is no network\n");
	}
}

void mx8_ethernet_describe(struct cna_device *device)
{
	device->serial = serial;
	(void)memcpy(device->linux_mac, linux_mac, CNA_MAC_SIZE);
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * Starts ENET for RGMII, and the monitor on it. Sources: U-Boot 2025.01's
 * clock_imx8mq.c and clock_imx8mm.c, and Linux 5.10's clk-imx8mp.c.
 */

#include <common/debug.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <mx8_platform.h>
#include <mx8_private.h>
#include <platform_def.h>

#define GATE_ENET1    10U
#define GATE_SIM_ENET 64U

#define CCM_ROOT(n)		    (IMX_CCM_BASE + 0x8000U + 0x80U * (n))
#define ROOT_ENET_AXI		    17U /* source 1 is 266 MHz */
#define ROOT_ENET_REF		    83U /* 125 MHz */
#define ROOT_ENET_TIMER		    84U /* 100 MHz */
#define ROOT_SOURCE_1_OVER(divider) (BIT_32(28) | BIT_32(24) | ((divider)-1U))

#define GPR1_ENET_TX_CLOCK_SELECT BIT_32(13)
#define GPR1_ENET_RGMII_CLOCK	  BIT_32(22)

static void start_clocks(void)
{
	mmio_clrsetbits_32(MX8_IOMUXC_GPR1, GPR1_ENET_TX_CLOCK_SELECT,
			   GPR1_ENET_RGMII_CLOCK);

	/* A root may glitch as it changes source. */
	mmio_write_32(MX8_CCM_GATE(GATE_ENET1), MX8_GATE_OFF);
	mmio_write_32(MX8_CCM_GATE(GATE_SIM_ENET), MX8_GATE_OFF);
	mmio_write_32(CCM_ROOT(ROOT_ENET_AXI), ROOT_SOURCE_1_OVER(1U));
	mmio_write_32(CCM_ROOT(ROOT_ENET_REF), ROOT_SOURCE_1_OVER(1U));
	mmio_write_32(CCM_ROOT(ROOT_ENET_TIMER), ROOT_SOURCE_1_OVER(4U));
	mmio_write_32(MX8_CCM_GATE(GATE_SIM_ENET), MX8_GATE_ON);
	mmio_write_32(MX8_CCM_GATE(GATE_ENET1), MX8_GATE_ON);
}

void mx8_ethernet_power_up(void)
{
	start_clocks();
	mx8_board_connect_phy();
}

void mx8_ethernet_start(uint32_t missing_protections)
{
	const struct cna_setup setup = {
		.linux_ram_base = IMX_DRAM_BASE,
		.linux_ram_size = mx8_normal_ram_size(),
		.trusted = {
			.mac = CNA_CFG_TRUSTED_MAC,
			.port = CNA_CFG_ECHO_PORT,
			.ip = CNA_CFG_TRUSTED_IP,
			.shared = CNA_CFG_SHARED_ADDRESS != 0,
		},
		.linux_mac = CNA_CFG_LINUX_MAC,
		.allow_link_control = CNA_CFG_ALLOW_LINK_CONTROL != 0,
		.missing_protections = missing_protections,
		.phy_linux_registers = mx8_board_phy.linux_registers,
		.phy_steps = mx8_board_phy.steps,
		.phy_step_count = mx8_board_phy.step_count,
	};

	if (!cna_init(&setup)) {
		ERROR("CNA: no PHY answers on MDIO, so there is no network\n");
	}
}

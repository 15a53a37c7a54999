/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The EVK's second Ethernet port, which is the one on ENET. Sources: Linux
 * 5.10's imx8mp-evk.dts, imx8mp-pinfunc.h and realtek.c.
 */

#include <drivers/delay_timer.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <cna/manifest.h>
#include <mx8_platform.h>
#include <platform_def.h>

#define GATE_GPIO4   14U
#define GPIO4_DATA   U(0x30230000)
#define GPIO4_OUTPUT U(0x30230004)
#define PHY_RESET    BIT_32(2)
#define PHY_RESET_MS 10U
#define PHY_READY_MS 80U

/* Pads, by the offset of their multiplexer. */
#define PAD_MUX(pad)	   (MX8_IOMUXC_BASE + (pad))
#define PAD_CONTROL(pad)   (PAD_MUX(pad) + 0x260U)
#define PAD_PHY_RESET	   0x150U
#define PAD_MDC		   0x158U
#define PAD_MDIO	   0x15cU
#define PAD_RX_FIRST	   0x160U
#define PAD_RX_LAST	   0x174U
#define PAD_TX_FIRST	   0x178U
#define PAD_TX_LAST	   0x18cU
#define MUX_ENET	   4U
#define MUX_GPIO	   5U
#define CONTROL_PULL_UP	   0x140U
#define CONTROL_OUTPUT	   0x19U
#define CONTROL_MDIO	   0x03U
#define CONTROL_TX	   0x1fU
#define CONTROL_RX	   0x91U
/* For MDIO, RD0, RD1 and RX_CTL, where 1 selects the SAI1 pads. */
#define SELECT_INPUT_FIRST (MX8_IOMUXC_BASE + 0x57cU)
#define SELECT_INPUT_LAST  (MX8_IOMUXC_BASE + 0x588U)

#define RTL8211F_TX_DELAY 0x11U
#define RTL8211F_RX_DELAY 0x15U
#define RTL8211F_PAGE	  0x1fU

static const struct cna_phy_step rtl8211f_steps[] = {
	/* The board has no delay lines, so the PHY delays both RGMII clocks. */
	{ RTL8211F_PAGE, UINT16_MAX, 0x0d08U },
	{ RTL8211F_TX_DELAY, 0U, 0x0100U },
	{ RTL8211F_RX_DELAY, 0U, 0x0008U },
	{ RTL8211F_PAGE, UINT16_MAX, 0U },
	/* EEE is broken at 1 Gbit/s: do not advertise it. */
	MII_MMD_STEPS(7U, 60U, 0x0004U, 0U),
};

/* With the page register Linux would reach the delays, so it gets none. */
struct cna_phy mx8_board_phy = {
	.steps = rtl8211f_steps,
	.step_count = ARRAY_SIZE(rtl8211f_steps),
};

static void set_pads(uint32_t first, uint32_t last, uint32_t mux,
		     uint32_t control)
{
	for (uint32_t pad = first; pad <= last; pad += sizeof(uint32_t)) {
		mmio_write_32(PAD_CONTROL(pad), control);
		mmio_write_32(PAD_MUX(pad), mux);
	}
}

void mx8_board_connect_phy(void)
{
	set_pads(PAD_MDC, PAD_MDIO, MUX_ENET, CONTROL_MDIO);
	set_pads(PAD_RX_FIRST, PAD_RX_LAST, MUX_ENET, CONTROL_RX);
	set_pads(PAD_TX_FIRST, PAD_TX_LAST, MUX_ENET, CONTROL_TX);
	for (uintptr_t select = SELECT_INPUT_FIRST; select <= SELECT_INPUT_LAST;
	     select += sizeof(uint32_t)) {
		mmio_write_32(select, 1U);
	}

	mmio_write_32(MX8_CCM_GATE(GATE_GPIO4), MX8_GATE_ON);
	mmio_clrbits_32(GPIO4_DATA, PHY_RESET);
	mmio_setbits_32(GPIO4_OUTPUT, PHY_RESET);
	set_pads(PAD_PHY_RESET, PAD_PHY_RESET, MUX_GPIO, CONTROL_OUTPUT);
	mdelay(PHY_RESET_MS);
	mmio_setbits_32(GPIO4_DATA, PHY_RESET);
	if (cna_manifest_number("lockdown.pads") != 0U) {
		/* Linux keeps GPIO4. To ENET, this pad is an unused input. */
		set_pads(PAD_PHY_RESET, PAD_PHY_RESET, MUX_ENET,
			 CONTROL_OUTPUT | CONTROL_PULL_UP);
	}
	mdelay(PHY_READY_MS);
}

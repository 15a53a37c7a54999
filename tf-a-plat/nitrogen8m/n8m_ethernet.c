/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What a boot loader would do for the Nitrogen8M's Ethernet. Sources: U-Boot
 * 2025.01 (clock_imx8mq.c), Linux 5.10 (imx8mq-nitrogen.dts, imx8mq-pinfunc.h,
 * at803x.c), and Boundary Devices' U-Boot (board/boundary/common/eth*.c).
 */

#include <drivers/delay_timer.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <cna/manifest.h>
#include <mx8_platform.h>
#include <platform_def.h>

#define GPIO1_BASE		 U(0x30200000)
#define GATE_GPIO1		 11U
#define GPR1_ENET_EXTERNAL_CLOCK BIT_32(17)

/* Pads, by their number in GPIO1. */
#define PAD_MUX(pad)	  (MX8_IOMUXC_BASE + 0x028U + 4U * (pad))
#define PAD_CONTROL(pad)  (MX8_IOMUXC_BASE + 0x290U + 4U * (pad))
#define PAD_PHY_RESET	  9U
#define PAD_MDC		  16U
#define PAD_MDIO	  17U
#define PAD_TX_FIRST	  18U
#define PAD_TX_LAST	  23U
#define PAD_RX_FIRST	  24U
#define PAD_RX_LAST	  29U
#define MUX_PRIMARY	  0U
#define MUX_GPIO	  5U
#define MUX_SDMA_EVENT	  5U /* the reset pad's; an input */
#define CONTROL_PULL_UP	  0x40U
#define CONTROL_OUTPUT	  0x19U
#define CONTROL_MDC	  0x03U
#define CONTROL_MDIO	  0x23U
#define CONTROL_TX	  0x1fU
#define CONTROL_RX	  0x91U
#define MDIO_SELECT_INPUT (MX8_IOMUXC_BASE + 0x4c0U)

#define GPIO_DATA   (GPIO1_BASE + 0x0U)
#define GPIO_OUTPUT (GPIO1_BASE + 0x4U)

/* The PHY samples its RX pins as it leaves reset: address 4, RGMII, 1.8 V. */
#define STRAP_PINS    GENMASK_32(PAD_RX_LAST, PAD_RX_FIRST)
#define STRAP_LEVELS  (BIT_32(25) | BIT_32(29))
#define PHY_RESET_MS  10U
#define STRAP_HOLD_US 40U
#define PHY_READY_MS  1U

#define AR8035_INTERRUPT_ENABLE 0x12U
#define AR8035_DEBUG_ADDRESS	0x1dU
#define AR8035_DEBUG_DATA	0x1eU

static const struct cna_phy_step ar8035_steps[] = {
	/* The board has no delay lines, so the PHY delays both RGMII clocks. */
	{ AR8035_DEBUG_ADDRESS, UINT16_MAX, 0x00U },
	{ AR8035_DEBUG_DATA, 0U, 0x8000U },
	{ AR8035_DEBUG_ADDRESS, UINT16_MAX, 0x05U },
	{ AR8035_DEBUG_DATA, 0U, 0x0100U },
	/* SmartEEE (MMD 3, register 0x805d, bit 8) makes the link drop. */
	{ MII_MMD_CONTROL, UINT16_MAX, 0x0003U },
	{ MII_MMD_DATA, UINT16_MAX, 0x805dU },
	{ MII_MMD_CONTROL, UINT16_MAX, 0x4003U },
	{ MII_MMD_DATA, 0x0100U, 0U },
};

const struct cna_phy mx8_board_phy = {
	.steps = ar8035_steps,
	.step_count = ARRAY_SIZE(ar8035_steps),
	.linux_registers = BIT_32(AR8035_INTERRUPT_ENABLE),
};

static void set_pads(uint32_t first, uint32_t last, uint32_t mux,
		     uint32_t control)
{
	for (uint32_t pad = first; pad <= last; pad++) {
		mmio_write_32(PAD_CONTROL(pad), control);
		mmio_write_32(PAD_MUX(pad), mux);
	}
}

static void reset_phy(void)
{
	uint32_t reset = BIT_32(PAD_PHY_RESET);

	mmio_clrsetbits_32(GPIO_DATA, reset | STRAP_PINS, STRAP_LEVELS);
	mmio_setbits_32(GPIO_OUTPUT, reset | STRAP_PINS);
	set_pads(PAD_PHY_RESET, PAD_PHY_RESET, MUX_PRIMARY, CONTROL_OUTPUT);
	set_pads(PAD_RX_FIRST, PAD_RX_LAST, MUX_GPIO, CONTROL_OUTPUT);
	mdelay(PHY_RESET_MS);
	mmio_setbits_32(GPIO_DATA, reset);
	udelay(STRAP_HOLD_US);
	mmio_clrbits_32(GPIO_OUTPUT, STRAP_PINS);
}

void mx8_board_connect_phy(void)
{
	mmio_clrbits_32(MX8_IOMUXC_GPR1, GPR1_ENET_EXTERNAL_CLOCK);
	mmio_write_32(MX8_CCM_GATE(GATE_GPIO1), MX8_GATE_ON);
	reset_phy();
	set_pads(PAD_MDC, PAD_MDC, MUX_PRIMARY, CONTROL_MDC);
	set_pads(PAD_MDIO, PAD_MDIO, MUX_PRIMARY, CONTROL_MDIO);
	set_pads(PAD_TX_FIRST, PAD_TX_LAST, MUX_PRIMARY, CONTROL_TX);
	set_pads(PAD_RX_FIRST, PAD_RX_LAST, MUX_PRIMARY, CONTROL_RX);
	mmio_write_32(MDIO_SELECT_INPUT, 1U);
	if (cna_manifest_number("lockdown.pads") != 0U) {
		/* Linux keeps GPIO1, so the pull-up alone holds the reset off.
		 */
		set_pads(PAD_PHY_RESET, PAD_PHY_RESET, MUX_SDMA_EVENT,
			 CONTROL_OUTPUT | CONTROL_PULL_UP);
	}
	mdelay(PHY_READY_MS);
}

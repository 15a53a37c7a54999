/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * What a boot loader would do for the Nitrogen8M's Ethernet. Sources: U-Boot
 * 2025.01 (clock_imx8mq.c), Linux 5.10 (imx8mq-nitrogen.dts, imx8mq-pinfunc.h,
 * at803x.c, micrel.c), and Boundary Devices' U-Boot (board/boundary/common/
 * eth*.c).
 */

#include <common/debug.h>
#include <drivers/delay_timer.h>
#include <lib/mmio.h>
#include <lib/utils_def.h>

#include <cna/enet.h>
#include <cna/manifest.h>
#include <cna/port.h>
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

/* The PHY samples its RX pins as it leaves reset. */
#define STRAP_PINS     GENMASK_32(PAD_RX_LAST, PAD_RX_FIRST)
#define STRAP_RXC      BIT_32(25)
#define STRAP_RD3      BIT_32(29)
#define STRAP_RD0_TO_3 GENMASK_32(29, 26)
#define PHY_RESET_MS   10U
#define STRAP_HOLD_US  40U
#define PHY_READY_MS   1U

/* The device tree says 4. A KSZ9031 may be at either. */
#define PHY_ADDRESS	  4U
#define PHY_OTHER_ADDRESS 7U
#define MII_ID_HIGH	  2U
#define MII_ID_LOW	  3U
#define ID_REVISION	  0xfU
/* 2 MHz, with 10 ns of hold time: a transfer takes 31 us. */
#define MSCR_SLOWEST	  ((63U << 1) | (2U << 8))
#define MDIO_US		  100U

#define KSZ9031_INTERRUPTS	0x1bU
#define AR8035_INTERRUPT_ENABLE 0x12U
#define AR8035_DEBUG_ADDRESS	0x1dU
#define AR8035_DEBUG_DATA	0x1eU

static const struct cna_phy_step ar8035_steps[] = {
	/* The board has no delay lines, so the PHY delays both RGMII clocks. */
	{ AR8035_DEBUG_ADDRESS, UINT16_MAX, 0x00U },
	{ AR8035_DEBUG_DATA, 0U, 0x8000U },
	{ AR8035_DEBUG_ADDRESS, UINT16_MAX, 0x05U },
	{ AR8035_DEBUG_DATA, 0U, 0x0100U },
	/* SmartEEE makes the link drop. */
	MII_MMD_STEPS(3U, 0x805dU, 0x0100U, 0U),
};

static const struct cna_phy_step ksz9031_steps[] = {
	/* The skews of control, TX data and the clocks: 1.38 ns out, 1.8 ns in.
	 */
	MII_MMD_STEPS(2U, 4U, UINT16_MAX, 0x0070U),
	MII_MMD_STEPS(2U, 6U, UINT16_MAX, 0x0000U),
	MII_MMD_STEPS(2U, 8U, UINT16_MAX, 0x03f9U),
	/* Negotiation's bursts every 16 ms, which some partners need. */
	MII_MMD_STEPS(0U, 4U, UINT16_MAX, 0x0006U),
	MII_MMD_STEPS(0U, 3U, UINT16_MAX, 0x1a80U),
};

static const struct {
	uint32_t id;
	uint32_t straps;
	struct cna_phy setup;
} phys[] = {
	{
		.id = 0x004dd070U,
		.straps = STRAP_RXC | STRAP_RD3, /* address 4, RGMII, 1.8 V */
		.setup.steps = ar8035_steps,
		.setup.step_count = ARRAY_SIZE(ar8035_steps),
		.setup.linux_registers = BIT_32(AR8035_INTERRUPT_ENABLE),
	},
	{
		.id = 0x00221620U,
		.straps = STRAP_RXC |
			  STRAP_RD0_TO_3, /* 4 or 7, RGMII, every speed */
		.setup.steps = ksz9031_steps,
		.setup.step_count = ARRAY_SIZE(ksz9031_steps),
		.setup.linux_registers = BIT_32(KSZ9031_INTERRUPTS),
		.setup.linux_address = PHY_ADDRESS,
	},
};

struct cna_phy mx8_board_phy;

static void set_pads(uint32_t first, uint32_t last, uint32_t mux,
		     uint32_t control)
{
	for (uint32_t pad = first; pad <= last; pad++) {
		mmio_write_32(PAD_CONTROL(pad), control);
		mmio_write_32(PAD_MUX(pad), mux);
	}
}

static void reset_phy(uint32_t straps)
{
	uint32_t reset = BIT_32(PAD_PHY_RESET);

	mmio_clrsetbits_32(GPIO_DATA, reset | STRAP_PINS, straps);
	mmio_setbits_32(GPIO_OUTPUT, reset | STRAP_PINS);
	set_pads(PAD_PHY_RESET, PAD_PHY_RESET, MUX_PRIMARY, CONTROL_OUTPUT);
	set_pads(PAD_RX_FIRST, PAD_RX_LAST, MUX_GPIO, CONTROL_OUTPUT);
	mdelay(PHY_RESET_MS);
	mmio_setbits_32(GPIO_DATA, reset);
	udelay(STRAP_HOLD_US);
	mmio_clrbits_32(GPIO_OUTPUT, STRAP_PINS);
	set_pads(PAD_RX_FIRST, PAD_RX_LAST, MUX_PRIMARY, CONTROL_RX);
	mdelay(PHY_READY_MS);
}

static uint32_t read_phy(uint32_t address, uint32_t reg)
{
	cna_port_reg_write(ENET_MMFR, ENET_MMFR_READ |
					      (address << ENET_MMFR_PHY_SHIFT) |
					      (reg << ENET_MMFR_REG_SHIFT));
	udelay(MDIO_US);
	return cna_port_reg_read(ENET_MMFR) & UINT16_MAX;
}

static uint32_t id_at(uint32_t address)
{
	return (read_phy(address, MII_ID_HIGH) << 16) |
	       (read_phy(address, MII_ID_LOW) & ~ID_REVISION);
}

/* A PHY may not answer until it has been reset with its own straps. */
static void find_phy(void)
{
	cna_port_reg_write(ENET_MSCR, MSCR_SLOWEST);
	for (size_t i = 0U; i < ARRAY_SIZE(phys); i++) {
		reset_phy(phys[i].straps);
		/* guard: phy-by-id */
		if ((id_at(PHY_ADDRESS) == phys[i].id) ||
		    (id_at(PHY_OTHER_ADDRESS) == phys[i].id)) {
			mx8_board_phy = phys[i].setup;
			return;
		}
	}
	ERROR("CNA: the PHY is neither an AR8035 nor a KSZ9031\n");
}

void mx8_board_connect_phy(void)
{
	mmio_clrbits_32(MX8_IOMUXC_GPR1, GPR1_ENET_EXTERNAL_CLOCK);
	mmio_write_32(MX8_CCM_GATE(GATE_GPIO1), MX8_GATE_ON);
	set_pads(PAD_MDC, PAD_MDC, MUX_PRIMARY, CONTROL_MDC);
	set_pads(PAD_MDIO, PAD_MDIO, MUX_PRIMARY, CONTROL_MDIO);
	set_pads(PAD_TX_FIRST, PAD_TX_LAST, MUX_PRIMARY, CONTROL_TX);
	mmio_write_32(MDIO_SELECT_INPUT, 1U);
	find_phy();
	if (cna_manifest_number("lockdown.pads") != 0U) {
		/* Linux keeps GPIO1, so the pull-up alone holds the reset off.
		 */
		set_pads(PAD_PHY_RESET, PAD_PHY_RESET, MUX_SDMA_EVENT,
			 CONTROL_OUTPUT | CONTROL_PULL_UP);
	}
}

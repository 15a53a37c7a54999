/*
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * What the stock fec driver expects a boot loader to have done, since our
 * U-Boot has no Ethernet. The steps are those of board/boundary/common/eth.c in
 * boundarydevices/u-boot; the clock settings are U-Boot's, clock_imx8mq.c.
 */

#include <drivers/delay_timer.h>
#include <lib/mmio.h>
#include <plat/common/platform.h>

#include <platform_def.h>

#define CCM_ENET_AXI_ROOT   (IMX_CCM_BASE + U(0x8880))
#define CCM_ENET_REF_ROOT   (IMX_CCM_BASE + U(0xa980))
#define CCM_ENET_TIMER_ROOT (IMX_CCM_BASE + U(0xaa00))
#define CCM_ENET_GATE	    (IMX_CCM_BASE + U(0x40a0))
#define CCM_SIM_ENET_GATE   (IMX_CCM_BASE + U(0x4400))
#define ROOT_ON		    BIT_32(28)
#define ROOT_DIVIDE_BY(n)   ((n)-1U)
#define GATE_ON		    U(3)

/* sys1_pll_266m for AXI, sys2_pll_125m for REF, sys2_pll_100m for TIMER. */
#define ROOT_SOURCE_1 BIT_32(24)

#define IOMUXC_GPR1	       (IMX_IOMUX_GPR_BASE + U(0x4))
#define GPR1_ENET_EXTERNAL_REF (BIT_32(13) | BIT_32(17))
#define GPR1_ENET_TX_CLOCK_OUT BIT_32(22)

#define GPIO1_DATA	U(0x30200000)
#define GPIO1_DIRECTION U(0x30200004)
#define PHY_RESET_N	BIT_32(9)

/*
 * The PHY reads its straps from the six receive pads, GPIO1_IO24 to IO29. RXC
 * and RD3 high select address 4, RGMII and 1.8 V.
 */
#define STRAP_PINS	GENMASK_32(29, 24)
#define STRAP_LEVELS	(BIT_32(25) | BIT_32(29))
#define STRAP_PAD_MUX	U(0x30330088)
#define STRAP_PAD_COUNT U(6)
#define MUX_ENET	U(0)
#define MUX_GPIO	U(5)

#define PHY_RESET_US  U(1000)
#define STRAP_HOLD_US U(40)

static void start_clocks(void)
{
	const uint32_t running = ROOT_ON | ROOT_SOURCE_1;

	mmio_clrsetbits_32(IOMUXC_GPR1, GPR1_ENET_EXTERNAL_REF,
			   GPR1_ENET_TX_CLOCK_OUT);
	mmio_write_32(CCM_ENET_AXI_ROOT, running);
	mmio_write_32(CCM_ENET_REF_ROOT, running);
	mmio_write_32(CCM_ENET_TIMER_ROOT, running | ROOT_DIVIDE_BY(4U));
	mmio_write_32(CCM_SIM_ENET_GATE, GATE_ON);
	mmio_write_32(CCM_ENET_GATE, GATE_ON);
}

static void mux_strap_pads(uint32_t function)
{
	for (uintptr_t pad = 0U; pad < STRAP_PAD_COUNT; pad++) {
		mmio_write_32(STRAP_PAD_MUX + (4U * pad), function);
	}
}

static void reset_phy(void)
{
	mmio_clrsetbits_32(GPIO1_DATA, PHY_RESET_N | STRAP_PINS, STRAP_LEVELS);
	mmio_setbits_32(GPIO1_DIRECTION, PHY_RESET_N | STRAP_PINS);
	mux_strap_pads(MUX_GPIO);
	udelay(PHY_RESET_US);

	mmio_setbits_32(GPIO1_DATA, PHY_RESET_N);
	udelay(STRAP_HOLD_US);
	mux_strap_pads(MUX_ENET);
	mmio_clrbits_32(GPIO1_DIRECTION, STRAP_PINS);
}

void bl31_plat_runtime_setup(void)
{
	start_clocks();
	reset_phy();
}

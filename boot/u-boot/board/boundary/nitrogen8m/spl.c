// SPDX-License-Identifier: GPL-2.0+
/*
 * The Nitrogen8M's SPL: console, TZASC, DRAM and eMMC. U-Boot's common code
 * then has a firmware slot or the recovery FIT loaded, and enters BL31.
 *
 * Pads and their settings: Linux's imx8mq-nitrogen.dts.
 */

#include <config.h>
#include <fsl_esdhc_imx.h>
#include <init.h>
#include <mmc.h>
#include <spl.h>
#include <vsprintf.h>
#include <asm/arch/clock.h>
#include <asm/arch/ddr.h>
#include <asm/arch/imx8mq_pins.h>
#include <asm/arch/sys_proto.h>
#include <asm/gpio.h>
#include <asm/mach-imx/gpio.h>
#include <asm/mach-imx/iomux-v3.h>
#include <asm/sections.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "spl_dram.h"
#include "spl_power.h"

#define CONSOLE_UART	0
#define EMMC_USDHC	0
#define EMMC_RESET_GPIO IMX_GPIO_NR(2, 10)

/* Defined by the vendor's lpddr4_timing_8mq.c. */
extern struct dram_timing_info dram_timing_ch2;

static const iomux_v3_cfg_t early_pads[] = {
	IMX8MQ_PAD_UART1_RXD__UART1_RX | MUX_PAD_CTRL(0x45),
	IMX8MQ_PAD_UART1_TXD__UART1_TX | MUX_PAD_CTRL(0x45),
	IMX8MQ_PAD_GPIO1_IO02__WDOG1_WDOG_B | MUX_PAD_CTRL(0xc6),
};

static const iomux_v3_cfg_t emmc_pads[] = {
	IMX8MQ_PAD_SD1_CLK__USDHC1_CLK | MUX_PAD_CTRL(0x83),
	IMX8MQ_PAD_SD1_CMD__USDHC1_CMD | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA0__USDHC1_DATA0 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA1__USDHC1_DATA1 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA2__USDHC1_DATA2 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA3__USDHC1_DATA3 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA4__USDHC1_DATA4 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA5__USDHC1_DATA5 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA6__USDHC1_DATA6 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_DATA7__USDHC1_DATA7 | MUX_PAD_CTRL(0xc3),
	IMX8MQ_PAD_SD1_RESET_B__GPIO2_IO10 | MUX_PAD_CTRL(0x41),
};

static struct fsl_esdhc_cfg emmc_config = {
	.esdhc_base = USDHC1_BASE_ADDR,
	.max_bus_width = 8,
};

int board_mmc_getcd(struct mmc *mmc)
{
	return 1;
}

int board_mmc_init(struct bd_info *bis)
{
	/* The level comes first, so that the new pad function is no reset. */
	gpio_request(EMMC_RESET_GPIO, "emmc_reset");
	gpio_direction_output(EMMC_RESET_GPIO, 1);
	imx_iomux_v3_setup_multiple_pads(emmc_pads, ARRAY_SIZE(emmc_pads));

	init_clk_usdhc(EMMC_USDHC);
	emmc_config.sdhc_clk = mxc_get_clock(MXC_ESDHC_CLK);

	return fsl_esdhc_initialize(bis, &emmc_config);
}

void board_boot_order(u32 *spl_boot_list)
{
	spl_boot_list[0] = BOOT_DEVICE_BOARD; /* spl_slots.c */
	spl_boot_list[1] = spl_boot_device();
	spl_boot_list[2] = BOOT_DEVICE_BOOTROM;
}

/* The common code would hang, and the fault may be a passing one. */
static int spl_start_again(struct spl_image_info *spl_image,
			   struct spl_boot_device *bootdev)
{
	panic("CNA: no firmware can be loaded\n");
}

SPL_LOAD_IMAGE_METHOD("the ROM", 0, BOOT_DEVICE_BOOTROM, spl_start_again);

/* The FIT has one configuration. */
int board_fit_config_name_match(const char *name)
{
	return 0;
}

void board_init_f(ulong dummy)
{
	memset(__bss_start, 0, __bss_end - __bss_start);

	arch_cpu_init();
	init_uart_clk(CONSOLE_UART);
	imx_iomux_v3_setup_multiple_pads(early_pads, ARRAY_SIZE(early_pads));
	set_wdog_reset((struct wdog_regs *)WDOG1_BASE_ADDR);
	preloader_console_init();

	if (spl_init())
		panic("SPL cannot start\n");

	/* The TZASC can be switched on only while DRAM is idle. */
	enable_tzc380();

	if (nitrogen8m_power_init())
		panic("Cannot set the supply voltages\n");
	if (ddr_init(&dram_timing_ch2))
		panic("DRAM training failed: is RANKS right?\n");
	/* Linux could reach the carve-out through its mirror. */
	if (dram_find_mirror((void *)CFG_SYS_SDRAM_BASE,
			     (ulong)CONFIG_DDR_MB << 20))
		panic("DRAM mirrors itself: build with the other RANKS\n");

	board_init_r(NULL, 0);
}

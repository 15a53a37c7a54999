// SPDX-License-Identifier: GPL-2.0+
/*
 * The Nitrogen8M's three FAN53555 regulators, which share one address behind a
 * PCA9546 multiplexer on I2C1.
 *
 * Wiring: Linux's imx8mq-nitrogen.dts. Register format: Linux's fan53555.c.
 * Voltages: board/boundary/nitrogen8m/spl.c in boundarydevices/u-boot.
 */

#include <errno.h>
#include <i2c.h>
#include <stdio.h>
#include <asm/arch/clock.h>
#include <asm/arch/imx8mq_pins.h>
#include <asm/gpio.h>
#include <asm/mach-imx/gpio.h>
#include <asm/mach-imx/iomux-v3.h>
#include <linux/bitops.h>
#include <linux/delay.h>
#include <linux/kernel.h>

#include "spl_power.h"

#define I2C1_BUS 0

#define MUX_ADDRESS    0x70
#define MUX_RESET_GPIO IMX_GPIO_NR(1, 8)

#define FAN53555_ADDRESS 0x60
#define FAN53555_VSEL0	 0
#define FAN53555_VSEL1	 1
#define FAN53555_ENABLE	 BIT(7)
#define FAN53555_MIN_MV	 600
#define FAN53555_STEP_MV 10

struct rail {
	const char *name;
	unsigned int channel;
	unsigned int vsel_gpio;
	unsigned int millivolts;
};

static const struct rail rails[] = {
	{ "ARM and DRAM controller", 0, IMX_GPIO_NR(3, 24), 1000 },
	{ "DRAM", 1, IMX_GPIO_NR(2, 11), 1100 },
	{ "SoC, GPU and VPU", 2, IMX_GPIO_NR(2, 20), 900 },
};

static const iomux_v3_cfg_t power_pads[] = {
	IMX8MQ_PAD_I2C1_SCL__I2C1_SCL | MUX_PAD_CTRL(0x7f),
	IMX8MQ_PAD_I2C1_SDA__I2C1_SDA | MUX_PAD_CTRL(0x7f),
	IMX8MQ_PAD_GPIO1_IO08__GPIO1_IO8 | MUX_PAD_CTRL(0x49),
	IMX8MQ_PAD_SAI5_RXD3__GPIO3_IO24 | MUX_PAD_CTRL(0x16),
	IMX8MQ_PAD_SD1_STROBE__GPIO2_IO11 | MUX_PAD_CTRL(0x16),
	IMX8MQ_PAD_SD2_WP__GPIO2_IO20 | MUX_PAD_CTRL(0x16),
};

static int mux_select(u8 channels)
{
	/* The multiplexer's one register takes the place of an address. */
	return i2c_write(MUX_ADDRESS, channels, 1, NULL, 0);
}

static int rail_set(const struct rail *rail)
{
	u8 steps = (rail->millivolts - FAN53555_MIN_MV) / FAN53555_STEP_MV;
	u8 setting = FAN53555_ENABLE | steps;

	gpio_request(rail->vsel_gpio, rail->name);
	gpio_direction_output(rail->vsel_gpio, 0);

	/* Both settings, so that the level of the VSEL pin does not matter. */
	if (mux_select(BIT(rail->channel)) ||
	    i2c_write(FAN53555_ADDRESS, FAN53555_VSEL0, 1, &setting, 1) ||
	    i2c_write(FAN53555_ADDRESS, FAN53555_VSEL1, 1, &setting, 1))
		return -EIO;

	return 0;
}

int nitrogen8m_power_init(void)
{
	int i;

	imx_iomux_v3_setup_multiple_pads(power_pads, ARRAY_SIZE(power_pads));

	/* The reset also frees the bus if a regulator was holding it. */
	gpio_request(MUX_RESET_GPIO, "i2c1_mux_reset");
	gpio_direction_output(MUX_RESET_GPIO, 0);
	udelay(10);
	gpio_set_value(MUX_RESET_GPIO, 1);
	udelay(10);

	if (enable_i2c_clk(1, I2C1_BUS) || i2c_set_bus_num(I2C1_BUS))
		return -ENODEV;

	for (i = 0; i < ARRAY_SIZE(rails); i++) {
		if (rail_set(&rails[i])) {
			printf("The %s rail does not answer\n", rails[i].name);
			return -EIO;
		}
	}

	return mux_select(0) ? -EIO : 0;
}

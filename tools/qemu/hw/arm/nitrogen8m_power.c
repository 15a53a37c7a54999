/*
 * The Nitrogen8M's three regulators, behind a multiplexer on I2C1
 *
 * Source: Linux 5.10 imx8mq-nitrogen.dts.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/arm/nitrogen8m.h"
#include "hw/i2c/i2c_mux_pca954x.h"
#include "hw/i2c/smbus_slave.h"
#include "hw/irq.h"
#include "hw/misc/fan53555.h"
#include "qapi/error.h"
#include "system/reset.h"

#define MUX_ADDRESS 0x70
#define NO_ADDRESS 0xff
#define GPIO1_PIN_MUX_RESET 8
#define REGULATOR_ADDRESS 0x60

/* QEMU's multiplexer has no reset pin. While that is low it must not answer. */
static void mux_on_reset_pin(void *mux, int line, int level)
{
    i2c_slave_set_address(mux, level ? MUX_ADDRESS : NO_ADDRESS);
    if (!level) {
        /* Only the channels close: a reset of the device would reach them. */
        uint8_t none = 0;

        SMBUS_DEVICE_GET_CLASS(mux)->write_data(mux, &none, sizeof(none));
    }
}

static void mux_on_board_reset(void *mux)
{
    mux_on_reset_pin(mux, 0, 1);
}

void nitrogen8m_power_create(Imx8mq *soc, DeviceState **regulators)
{
    const struct {
        const char *name;
        DeviceState *gpio;
        int vsel_pin;
    } rails[NITROGEN8M_RAILS] = {
        [NITROGEN8M_RAIL_ARM] = { "regulator-arm", soc->gpio3, 24 },
        [NITROGEN8M_RAIL_DRAM] = { "regulator-dram", soc->gpio2, 11 },
        [NITROGEN8M_RAIL_SOC] = { "regulator-soc", soc->gpio2, 20 },
    };
    I2CSlave *mux =
        i2c_slave_create_simple(soc->i2c1, TYPE_PCA9546, MUX_ADDRESS);

    qdev_connect_gpio_out(soc->gpio1, GPIO1_PIN_MUX_RESET,
                          qemu_allocate_irq(mux_on_reset_pin, mux, 0));
    qemu_register_reset(mux_on_board_reset, mux);

    for (int channel = 0; channel < NITROGEN8M_RAILS; channel++) {
        I2CSlave *regulator = i2c_slave_new(TYPE_FAN53555, REGULATOR_ADDRESS);

        regulators[channel] = DEVICE(regulator);
        object_property_add_child(OBJECT(soc->machine), rails[channel].name,
                                  OBJECT(regulator));
        i2c_slave_realize_and_unref(
            regulator, pca954x_i2c_get_bus(mux, channel), &error_fatal);
        qdev_connect_gpio_out(
            rails[channel].gpio, rails[channel].vsel_pin,
            qdev_get_gpio_in_named(regulators[channel], "vsel", 0));
    }
    if (soc->ddrphy) {
        qdev_connect_gpio_out_named(
            regulators[NITROGEN8M_RAIL_DRAM], "millivolts", 0,
            qdev_get_gpio_in_named(DEVICE(soc->ddrphy), "dram-millivolts", 0));
    }
}

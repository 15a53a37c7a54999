/*
 * i.MX8MQ DDR PHY: its training processor's memories and mailbox
 *
 * The processor runs no code. A training checks what software had to prepare
 * for it, and ends at once.
 * Sources: U-Boot 2025.01 ddr_init.c, ddrphy_train.c, ddrphy_utils.c and
 * drivers/ddr/imx/phy/helper.c. Of the message block: the vendor's
 * lpddr4_timing_8mq.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_ccm.h"
#include "hw/misc/imx8mq_ddr.h"
#include "hw/misc/imx8mq_system.h"
#include "hw/misc/switch_flag.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"
#include "qemu/units.h"

/* Each 16-bit register takes a word. */
#define PHY(n) (4 * (n))
#define PHY_CODE PHY(0x50000)
#define PHY_DATA PHY(0x54000)
#define PHY_DATA_END PHY(0x56000)
#define PHY_MESSAGE_RATE PHY(0x54003)
#define PHY_PROCESSOR_HAS_BUS PHY(0xd0000)
#define PHY_NO_MAIL PHY(0xd0004)
#define PHY_MAIL_UNREAD PHY(0xd0031)
#define PHY_MAIL PHY(0xd0032)
#define PHY_PROCESSOR_HELD PHY(0xd0099)

#define MAIL_PASSED 0x07
#define MAIL_FAILED 0xff

#define DRAM_MILLIVOLTS 1100
#define DRAM_MILLIVOLTS_TOLERANCE 50

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqDdrphy, IMX8MQ_DDRPHY)

struct Imx8mqDdrphy {
    Imx8mqRegs parent_obj;

    Imx8mqRegs *src;
    Imx8mqRegs *gpc;
    DeviceState *clocks;
    Notifier src_changed;
    int millivolts;
    bool trained;
    GString *trainings;

    bool training_fails;
};

bool imx8mq_ddrphy_is_trained(Imx8mqRegs *s)
{
    return IMX8MQ_DDRPHY(s)->trained;
}

/* Why the processor would not run at all, or NULL. */
static const char *ddrphy_obstacle(Imx8mqDdrphy *phy)
{
    Imx8mqRegs *s = IMX8MQ_REGS(phy);

    if (!imx8mq_gpc_domain_works(phy->gpc, IMX8MQ_DOMAIN_DDR)) {
        return "no power";
    }
    if (imx8mq_src_holds_ddr(phy->src)) {
        return "held in reset";
    }
    if (!IMX8MQ_REG(s, PHY_PROCESSOR_HAS_BUS)) {
        return "no access to its memories";
    }
    if (buffer_is_zero(&IMX8MQ_REG(s, PHY_CODE), PHY_DATA - PHY_CODE)) {
        return "no firmware";
    }
    return NULL;
}

/* Why the training would fail, or NULL. */
static const char *ddrphy_flaw(Imx8mqDdrphy *phy)
{
    int64_t wanted = IMX8MQ_REG(IMX8MQ_REGS(phy), PHY_MESSAGE_RATE) * 1000000LL;
    int64_t rate = imx8mq_clocks_dram_transfers(phy->clocks);

    /* The PLL makes 667 MT/s only roughly. */
    if (!wanted || llabs(rate - wanted) > wanted / 100) {
        return "wrong clock";
    }
    if (abs(phy->millivolts - DRAM_MILLIVOLTS) > DRAM_MILLIVOLTS_TOLERANCE) {
        return "wrong voltage";
    }
    return phy->training_fails ? "training-fails is set" : NULL;
}

static char *ddrphy_code_digest(Imx8mqRegs *s)
{
    uint8_t code[(PHY_DATA - PHY_CODE) / 2];

    for (size_t i = 0; i < sizeof(code); i += 2) {
        stw_le_p(&code[i], IMX8MQ_REG(s, PHY_CODE + 2 * i));
    }
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, code, sizeof(code));
}

static void ddrphy_train(Imx8mqRegs *s)
{
    Imx8mqDdrphy *phy = IMX8MQ_DDRPHY(s);
    const char *obstacle = ddrphy_obstacle(phy);
    const char *problem = obstacle ?: ddrphy_flaw(phy);
    g_autofree char *digest = ddrphy_code_digest(s);

    g_string_append_printf(phy->trainings, "%" PRIu32 " %s %s\n",
                           IMX8MQ_REG(s, PHY_MESSAGE_RATE), digest,
                           problem ?: "passed");
    phy->trained = !problem;
    if (problem) {
        warn_report("the DDR PHY does not train: %s", problem);
    }
    if (!obstacle) {
        IMX8MQ_REG(s, PHY_MAIL) = problem ? MAIL_FAILED : MAIL_PASSED;
        IMX8MQ_REG(s, PHY_NO_MAIL) = 0;
    }
}

static void ddrphy_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    uint32_t old = IMX8MQ_REG(s, offset);
    bool memory = offset >= PHY_CODE && offset < PHY_DATA_END;

    if (offset == PHY_NO_MAIL || offset == PHY_MAIL ||
        (memory && IMX8MQ_REG(s, PHY_PROCESSOR_HAS_BUS))) {
        return;
    }
    IMX8MQ_REG(s, offset) = (uint16_t)value;
    if (offset == PHY_PROCESSOR_HELD && old && !value) {
        ddrphy_train(s);
    } else if (offset == PHY_MAIL_UNREAD && !value) {
        IMX8MQ_REG(s, PHY_NO_MAIL) = 1;
    }
}

static void ddrphy_on_src_change(Notifier *notifier, void *unused)
{
    Imx8mqDdrphy *phy = container_of(notifier, Imx8mqDdrphy, src_changed);

    if (phy->trained && imx8mq_src_holds_ddr(phy->src)) {
        phy->trained = false;
        notifier_list_notify(&IMX8MQ_REGS(phy)->changed, phy);
    }
}

void imx8mq_ddrphy_connect(Imx8mqRegs *s, Imx8mqRegs *src, Imx8mqRegs *gpc,
                           DeviceState *clocks)
{
    Imx8mqDdrphy *phy = IMX8MQ_DDRPHY(s);

    phy->src = src;
    phy->gpc = gpc;
    phy->clocks = clocks;
    phy->src_changed.notify = ddrphy_on_src_change;
    notifier_list_add(&src->changed, &phy->src_changed);
}

static void ddrphy_set_millivolts(void *opaque, int line, int millivolts)
{
    IMX8MQ_DDRPHY(opaque)->millivolts = millivolts;
}

static void ddrphy_reset(Imx8mqRegs *s)
{
    IMX8MQ_DDRPHY(s)->trained = false;
    g_string_truncate(IMX8MQ_DDRPHY(s)->trainings, 0);
    IMX8MQ_REG(s, PHY_NO_MAIL) = 1;
    IMX8MQ_REG(s, PHY_PROCESSOR_HELD) = 1;
}

static char *get_trainings(Object *obj, Error **errp)
{
    return g_strdup(IMX8MQ_DDRPHY(obj)->trainings->str);
}

static void ddrphy_init(Object *obj)
{
    Imx8mqDdrphy *phy = IMX8MQ_DDRPHY(obj);

    phy->trainings = g_string_new(NULL);
    qdev_init_gpio_in_named(DEVICE(obj), ddrphy_set_millivolts,
                            "dram-millivolts", 1);
    object_property_add_str(obj, "trainings", get_trainings, NULL);
    switch_flag_add(obj, "training-fails", &phy->training_fails, false);
}

static void ddrphy_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->size = 4 * MiB; /* the other frequencies' registers lie above */
    rc->reset = ddrphy_reset;
    rc->write = ddrphy_write;
}

static const TypeInfo ddrphy_types[] = { {
    .name = TYPE_IMX8MQ_DDRPHY,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqDdrphy),
    .instance_init = ddrphy_init,
    .class_init = ddrphy_class_init,
} };

DEFINE_TYPES(ddrphy_types)

/*
 * i.MX8MQ Clock Control Module: its registers, and who may write them
 *
 * Sources: NXP SDK MIMX8MQ6_cm4.h, U-Boot 2025.01 clock_imx8mq.h.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/misc/imx8mq_ccm.h"
#include "hw/misc/imx8mq_security.h"
#include "qemu/log.h"

/* A gate has a setting for each RDC domain. */
#define DOMAINS 4
#define SETTING(domain, value) ((value) << 4 * (domain))
#define EVERY_SETTING 0x3333
#define WHILE_AWAKE 2
#define ALWAYS 3

/* A root's registers, each with SET, CLR and TOG aliases. */
#define ROOT_POST 0x20
#define ROOT_PRE 0x30
#define ROOT_ACCESS 0x70
#define ROOT_REGISTER(offset) ((offset)&0x70)

/* PRE has two branches: A in TARGET's positions, and B 16 bits lower. */
#define BRANCH_A \
    (R_ROOT_PRE_DIVIDER_MASK | R_ROOT_SOURCE_MASK | R_ROOT_ENABLE_MASK)
#define BRANCH_B_SHIFT 16
#define POST_SELECTS_B BIT(28)

#define ACCESS_WHITE_LIST(domain) BIT(24 + (domain))
#define ACCESS_LOCK BIT(31)

#define RDC_MASTER_A53 0

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqCcm, IMX8MQ_CCM)

struct Imx8mqCcm {
    Imx8mqRegs parent_obj;

    Imx8mqCcmSwitches *switches;
    Imx8mqRegs *rdc;
    Notifier rdc_changed;
    unsigned cores_domain;
};

static bool is_gate(hwaddr offset)
{
    return (offset >= CCM_PLL_GATE(0) &&
            offset < CCM_PLL_GATE(CCM_PLL_GATES)) ||
           (offset >= CCM_GATE(0) && offset < CCM_GATE(CCM_GATES));
}

/* A domain without a core counts as asleep. */
static bool is_needed(uint32_t gate, unsigned cores_domain)
{
    for (unsigned domain = 0; domain < DOMAINS; domain++) {
        if ((gate & SETTING(domain, ALWAYS)) == SETTING(domain, ALWAYS)) {
            return true;
        }
    }
    return gate & SETTING(cores_domain, ALWAYS);
}

bool imx8mq_ccm_gate_is_open(Imx8mqRegs *s, hwaddr gate)
{
    return is_needed(IMX8MQ_REG(s, gate), IMX8MQ_CCM(s)->cores_domain);
}

static void ccm_on_rdc_change(Notifier *notifier, void *unused)
{
    Imx8mqCcm *ccm = container_of(notifier, Imx8mqCcm, rdc_changed);
    Imx8mqRegs *s = IMX8MQ_REGS(ccm);
    unsigned domain = imx8mq_rdc_domain(ccm->rdc, RDC_MASTER_A53);

    for (hwaddr gate = 0; gate < CCM_ROOT(0); gate += CCM_GATE_STRIDE) {
        ccm->switches->orphaned_clocks +=
            is_gate(gate) && imx8mq_ccm_gate_is_open(s, gate) &&
            !is_needed(IMX8MQ_REG(s, gate), domain);
    }
    ccm->cores_domain = domain;
    notifier_list_notify(&s->changed, s);
}

void imx8mq_ccm_connect(Imx8mqRegs *s, Imx8mqRegs *rdc,
                        Imx8mqCcmSwitches *switches)
{
    Imx8mqCcm *ccm = IMX8MQ_CCM(s);

    ccm->switches = switches;
    ccm->rdc = rdc;
    ccm->rdc_changed.notify = ccm_on_rdc_change;
    notifier_list_add(&rdc->changed, &ccm->rdc_changed);
}

static void gate_write(Imx8mqRegs *s, hwaddr offset, uint32_t value,
                       unsigned domain)
{
    uint32_t own = IMX8MQ_CCM(s)->switches->gate_holds ?
                       SETTING(domain, ALWAYS) :
                       EVERY_SETTING;
    uint32_t *gate = &IMX8MQ_REG(s, offset & ~0xf);
    uint32_t others = *gate & ~own;

    imx8mq_regs_store_aliased(s, offset, value);
    *gate = others | (*gate & own);
}

static void root_follow_target(Imx8mqRegs *s, hwaddr root)
{
    uint32_t target = IMX8MQ_REG(s, root);
    uint32_t branch = target & BRANCH_A;

    IMX8MQ_REG(s, root + ROOT_PRE) = branch | branch >> BRANCH_B_SHIFT;
    imx8mq_regs_store(s, root + ROOT_POST, target, ~R_ROOT_POST_DIVIDER_MASK);
}

static void root_update_target(Imx8mqRegs *s, hwaddr root)
{
    uint32_t pre = IMX8MQ_REG(s, root + ROOT_PRE);
    uint32_t post = IMX8MQ_REG(s, root + ROOT_POST);
    uint32_t branch = post & POST_SELECTS_B ? pre << BRANCH_B_SHIFT : pre;

    IMX8MQ_REG(s, root) =
        (branch & BRANCH_A) | (post & R_ROOT_POST_DIVIDER_MASK);
}

static MemTxResult root_write(Imx8mqRegs *s, hwaddr offset, uint32_t value,
                              unsigned domain)
{
    const Imx8mqCcmSwitches *switches = IMX8MQ_CCM(s)->switches;
    hwaddr root = ROUND_DOWN(offset, CCM_ROOT_STRIDE);
    uint32_t access = IMX8MQ_REG(s, root + ROOT_ACCESS);
    bool locked = (access & ACCESS_LOCK) && switches->root_holds;

    if (locked && !(access & ACCESS_WHITE_LIST(domain))) {
        qemu_log_mask(LOG_GUEST_ERROR,
                      "ccm: domain %u's write of 0x%" HWADDR_PRIx " denied\n",
                      domain, offset);
        return switches->refused_root_faults ? MEMTX_ERROR : MEMTX_OK;
    }
    if (locked && ROOT_REGISTER(offset) == ROOT_ACCESS) {
        return MEMTX_OK;
    }
    imx8mq_regs_store_aliased(s, offset, value);
    if (ROOT_REGISTER(offset) == 0) {
        root_follow_target(s, root);
    } else if (ROOT_REGISTER(offset) == ROOT_PRE ||
               ROOT_REGISTER(offset) == ROOT_POST) {
        root_update_target(s, root);
    }
    return MEMTX_OK;
}

static uint32_t ccm_read(Imx8mqRegs *s, hwaddr offset)
{
    return IMX8MQ_REG(s, offset & ~0xf);
}

static MemTxResult ccm_write(Imx8mqRegs *s, hwaddr offset, uint32_t value,
                             unsigned master)
{
    unsigned domain = imx8mq_rdc_domain(IMX8MQ_CCM(s)->rdc, master);

    if (offset >= CCM_ROOT(0) && offset < CCM_ROOT(CCM_ROOTS)) {
        return root_write(s, offset, value, domain);
    }
    if (is_gate(offset)) {
        gate_write(s, offset, value, domain);
    } else {
        imx8mq_regs_store_aliased(s, offset, value);
    }
    return MEMTX_OK;
}

static void ccm_reset(Imx8mqRegs *s)
{
    for (hwaddr gate = 0; gate < CCM_ROOT(0); gate += CCM_GATE_STRIDE) {
        IMX8MQ_REG(s, gate) = is_gate(gate) ? SETTING(0, WHILE_AWAKE) : 0;
    }
    IMX8MQ_REG(s, CCM_GATE(CCM_GATE_ENET1)) = 0;
    for (unsigned n = 0; n < CCM_ROOTS; n++) {
        IMX8MQ_REG(s, CCM_ROOT(n)) = R_ROOT_ENABLE_MASK;
        root_follow_target(s, CCM_ROOT(n));
    }
}

/* Before any bank is reset, so that the RDC's reset is no move. */
static void ccm_reset_enter(Object *obj, ResetType type)
{
    IMX8MQ_CCM(obj)->cores_domain = 0;
}

static void ccm_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    RESETTABLE_CLASS(oc)->phases.enter = ccm_reset_enter;
    rc->reset = ccm_reset;
    rc->read = ccm_read;
    rc->write_as = ccm_write;
}

static const TypeInfo ccm_types[] = { {
    .name = TYPE_IMX8MQ_CCM,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqCcm),
    .class_init = ccm_class_init,
} };

DEFINE_TYPES(ccm_types)

/*
 * A bank of 32-bit registers, the base of the i.MX8MQ control blocks
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_REGS_H
#define HW_MISC_IMX8MQ_REGS_H

#include "hw/sysbus.h"
#include "qemu/notify.h"

/* On its own, a bank whose registers only read back. */
#define TYPE_IMX8MQ_REGS "imx8mq-regs"
OBJECT_DECLARE_TYPE(Imx8mqRegs, Imx8mqRegsClass, IMX8MQ_REGS)

struct Imx8mqRegs {
    SysBusDevice parent_obj;

    MemoryRegion iomem;
    uint32_t *words;
    NotifierList changed; /* called after each write and each reset */
};

struct Imx8mqRegsClass {
    SysBusDeviceClass parent_class;

    uint32_t size;
    /* Each hook is optional. reset() starts from a bank of zeros. */
    void (*reset)(Imx8mqRegs *s);
    uint32_t (*read)(Imx8mqRegs *s, hwaddr offset);
    void (*write)(Imx8mqRegs *s, hwaddr offset, uint32_t value);
    /* Instead of write(), for a bank that asks which RDC master writes. */
    MemTxResult (*write_as)(Imx8mqRegs *s, hwaddr offset, uint32_t value,
                            unsigned master);
};

#define IMX8MQ_REG(s, offset) ((s)->words[(offset) / 4])

/* Writes a register, but for the bits in @locked. */
void imx8mq_regs_store(Imx8mqRegs *s, hwaddr offset, uint32_t value,
                       uint32_t locked);

/* Writes a register that has SET, CLR and TOG aliases at +4, +8 and +12. */
void imx8mq_regs_store_aliased(Imx8mqRegs *s, hwaddr offset, uint32_t value);

#endif

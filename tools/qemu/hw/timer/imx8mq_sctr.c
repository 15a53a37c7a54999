/*
 * i.MX8MQ system counter
 *
 * Sources: U-Boot 2025.01 syscounter.h, Linux 5.10 timer-imx-sysctr.c.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "hw/irq.h"
#include "hw/misc/imx8mq_system.h"
#include "qemu/timer.h"
#include "target/arm/system-counter.h"

#define READ_COUNT_LOW 0x00008
#define READ_COUNT_HIGH 0x0000c
#define COMPARE_LOW 0x10020
#define COMPARE_HIGH 0x10024
#define COMPARE_CONTROL 0x1002c
#define CNTCR 0x20000
#define CNTCV_LOW 0x20008
#define CNTCV_HIGH 0x2000c
#define CNTFID0 0x20020
#define SCTR_SIZE 0x30000

#define COMPARE_ENABLE BIT(0)
#define COMPARE_MASKED BIT(1)
#define COMPARE_REACHED BIT(2)
#define CNTCR_ENABLE BIT(0)

#define TICK_NS (NANOSECONDS_PER_SECOND / IMX8MQ_COUNTER_HZ)
/* A distant match is looked at again after this many ticks. */
#define LONGEST_WAIT UINT32_MAX

OBJECT_DECLARE_SIMPLE_TYPE(Imx8mqSctr, IMX8MQ_SCTR)

struct Imx8mqSctr {
    Imx8mqRegs parent_obj;

    QEMUTimer compare_timer;
    qemu_irq irq;
    bool clocked;
    bool forced_to_stop;
};

static uint64_t clock_ticks(void)
{
    return qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) / TICK_NS;
}

static uint64_t count_now(void)
{
    if (arm_system_counter.stopped) {
        return arm_system_counter.stopped_at;
    }
    return clock_ticks() - arm_system_counter.behind;
}

static void sctr_update_compare(void *opaque)
{
    Imx8mqRegs *s = opaque;
    Imx8mqSctr *sctr = opaque;
    uint32_t *control = &IMX8MQ_REG(s, COMPARE_CONTROL);
    uint64_t count = count_now();
    uint64_t match = deposit64(IMX8MQ_REG(s, COMPARE_LOW), 32, 32,
                               IMX8MQ_REG(s, COMPARE_HIGH));
    bool enabled = *control & COMPARE_ENABLE;
    bool reached = enabled && count >= match;

    *control = (*control & ~COMPARE_REACHED) | (reached ? COMPARE_REACHED : 0);
    qemu_set_irq(sctr->irq, reached && !(*control & COMPARE_MASKED));
    if (enabled && !reached && !arm_system_counter.stopped) {
        timer_mod(&sctr->compare_timer,
                  clock_ticks() + MIN(match - count, LONGEST_WAIT));
    } else {
        timer_del(&sctr->compare_timer);
    }
}

static bool sctr_should_run(Imx8mqRegs *s)
{
    Imx8mqSctr *sctr = IMX8MQ_SCTR(s);

    return (IMX8MQ_REG(s, CNTCR) & CNTCR_ENABLE) && sctr->clocked &&
           !sctr->forced_to_stop;
}

static void sctr_set_count(Imx8mqRegs *s, uint64_t count)
{
    CPUState *cs;

    arm_system_counter = (ARMSystemCounter){
        .stopped = !sctr_should_run(s),
        .stopped_at = count,
        .behind = clock_ticks() - count,
    };
    CPU_FOREACH(cs) {
        arm_system_counter_sync_cpu(ARM_CPU(cs));
    }
    sctr_update_compare(s);
}

static void sctr_start_or_stop(Imx8mqRegs *s)
{
    if (arm_system_counter.stopped == sctr_should_run(s)) {
        sctr_set_count(s, count_now());
    }
}

void imx8mq_sctr_force_stop(Imx8mqRegs *sctr, bool stop)
{
    IMX8MQ_SCTR(sctr)->forced_to_stop = stop;
    sctr_start_or_stop(sctr);
}

bool imx8mq_sctr_forced_to_stop(Imx8mqRegs *sctr)
{
    return IMX8MQ_SCTR(sctr)->forced_to_stop;
}

static void sctr_set_clock(void *opaque, int line, int level)
{
    IMX8MQ_SCTR(opaque)->clocked = level;
    sctr_start_or_stop(opaque);
}

static uint32_t sctr_read(Imx8mqRegs *s, hwaddr offset)
{
    switch (offset) {
    case READ_COUNT_LOW:
    case CNTCV_LOW:
        return count_now();
    case READ_COUNT_HIGH:
    case CNTCV_HIGH:
        return count_now() >> 32;
    case CNTFID0:
        return IMX8MQ_COUNTER_HZ;
    default:
        return IMX8MQ_REG(s, offset);
    }
}

static void sctr_write(Imx8mqRegs *s, hwaddr offset, uint32_t value)
{
    switch (offset) {
    case COMPARE_LOW:
    case COMPARE_HIGH:
    case COMPARE_CONTROL:
        IMX8MQ_REG(s, offset) = value;
        sctr_update_compare(s);
        break;
    case CNTCR:
        IMX8MQ_REG(s, offset) = value;
        sctr_start_or_stop(s);
        break;
    case CNTCV_LOW:
        sctr_set_count(s, deposit64(count_now(), 0, 32, value));
        break;
    case CNTCV_HIGH:
        sctr_set_count(s, deposit64(count_now(), 32, 32, value));
        break;
    default:
        break;
    }
}

static void sctr_reset(Imx8mqRegs *s)
{
    IMX8MQ_SCTR(s)->forced_to_stop = false;
    sctr_set_count(s, 0);
}

static void sctr_init(Object *obj)
{
    Imx8mqSctr *sctr = IMX8MQ_SCTR(obj);

    timer_init(&sctr->compare_timer, QEMU_CLOCK_VIRTUAL, TICK_NS,
               sctr_update_compare, sctr);
    sysbus_init_irq(SYS_BUS_DEVICE(obj), &sctr->irq);
    qdev_init_gpio_in_named(DEVICE(obj), sctr_set_clock, "clock", 1);
}

static void sctr_class_init(ObjectClass *oc, void *data)
{
    Imx8mqRegsClass *rc = IMX8MQ_REGS_CLASS(oc);

    rc->size = SCTR_SIZE;
    rc->reset = sctr_reset;
    rc->read = sctr_read;
    rc->write = sctr_write;
}

static const TypeInfo sctr_types[] = { {
    .name = TYPE_IMX8MQ_SCTR,
    .parent = TYPE_IMX8MQ_REGS,
    .instance_size = sizeof(Imx8mqSctr),
    .instance_init = sctr_init,
    .class_init = sctr_class_init,
} };

DEFINE_TYPES(sctr_types)

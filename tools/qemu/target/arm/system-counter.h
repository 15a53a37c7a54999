/*
 * The system counter behind the generic timers of all CPUs
 *
 * Left alone it follows the virtual clock. The big QEMU lock guards it.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_SYSTEM_COUNTER_H
#define TARGET_ARM_SYSTEM_COUNTER_H

#include "target/arm/cpu.h"

typedef struct ARMSystemCounter {
    bool stopped;
    uint64_t stopped_at;
    uint64_t behind; /* ticks by which it trails the virtual clock */
} ARMSystemCounter;

extern ARMSystemCounter arm_system_counter;

/* Brings a CPU's timers and their interrupts in line with the counter. */
static inline void arm_system_counter_sync_cpu(ARMCPU *cpu)
{
    arm_gt_ptimer_cb(cpu);
    arm_gt_vtimer_cb(cpu);
    arm_gt_htimer_cb(cpu);
    arm_gt_stimer_cb(cpu);
}

#endif

/*
 * External aborts: their routing, and physical SErrors
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TARGET_ARM_EXTERNAL_ABORT_H
#define TARGET_ARM_EXTERNAL_ABORT_H

#include "hw/core/cpu.h"

/* QEMU 10.0 ignores SCR_EL3.EA. A machine sets this to have it obeyed. */
extern bool arm_obey_scr_ea;

/* The first of each that cpu.h leaves free. */
#define EXCP_SERR 30
#define CPU_INTERRUPT_SERR CPU_INTERRUPT_TGT_INT_2

/* With it, ESR reads 0xbf000002, as in Linux's reports from a Cortex-A53. */
#define SERROR_ISS_SLAVE_ERROR 0x1000002

/*
 * How a core hears that the bus has refused its store. With the last two, the
 * normal world's error is under way until the core enters EL3 for that reason,
 * which is the worst that a slow bus can do to the code at the vector.
 */
typedef enum ARMStoreReport {
    ARM_REPORT_ABORT,
    ARM_REPORT_SERROR,
    ARM_REPORT_SERROR_AT_SMC,
    ARM_REPORT_SERROR_AT_FIQ,
} ARMStoreReport;

/* Under the BQL. */
typedef struct ARMRefusedStores {
    ARMStoreReport report;
    uint32_t under_way; /* a bit for each core */
} ARMRefusedStores;

extern ARMRefusedStores arm_refused_stores;

/* Asked as the normal world enters EL3. */
static inline bool arm_serror_arrives(const CPUState *cs, bool smc, bool fiq)
{
    ARMRefusedStores *stores = &arm_refused_stores;
    uint32_t core = BIT(cs->cpu_index);

    if (!(stores->under_way & core) ||
        (stores->report == ARM_REPORT_SERROR_AT_SMC && !smc) ||
        (stores->report == ARM_REPORT_SERROR_AT_FIQ && !fiq)) {
        return false;
    }
    stores->under_way &= ~core;
    return true;
}

#endif

/*
 * The i.MX8MQ blocks that decide who may access what
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_SECURITY_H
#define HW_MISC_IMX8MQ_SECURITY_H

#include "hw/misc/imx8mq_regs.h"

typedef struct Imx8mqAccess {
    bool secure;
    bool user;
    bool write;
} Imx8mqAccess;

#define TYPE_IMX8MQ_CSU "imx8mq-csu"
#define IMX8MQ_CSU_MASTERS 48
bool imx8mq_csu_allows(Imx8mqRegs *csu, unsigned slave, Imx8mqAccess access);
bool imx8mq_csu_master_is_secure(Imx8mqRegs *csu, unsigned master);

#define TYPE_IMX8MQ_RDC "imx8mq-rdc"
unsigned imx8mq_rdc_domain(Imx8mqRegs *rdc, unsigned master);
bool imx8mq_rdc_allows(Imx8mqRegs *rdc, unsigned master, unsigned slave,
                       bool write);

/* Outputs "tzasc-boot-lock", "enet-clock-from-ccm" and "enet-awake". */
#define TYPE_IMX8MQ_GPR "imx8mq-gpr"
/* Whether a watchdog, counted from 0, is left out of WDOG_ANY. */
bool imx8mq_gpr_masks_wdog(Imx8mqRegs *gpr, unsigned wdog);
bool imx8mq_gpr_tzasc_enabled(Imx8mqRegs *gpr);
/* Offsets from which the on-chip RAMs are secure; UINT32_MAX for nowhere. */
uint32_t imx8mq_gpr_ocram_secure_from(Imx8mqRegs *gpr);
uint32_t imx8mq_gpr_ocram_s_secure_from(Imx8mqRegs *gpr);

#define TYPE_TZC380 "tzc380"
bool tzc380_allows(Imx8mqRegs *tzc, uint64_t addr, Imx8mqAccess access);
/* The first address above @addr at which permissions may differ. */
uint64_t tzc380_next_boundary(Imx8mqRegs *tzc, uint64_t addr);
/* Records a denied access and returns what the master sees. */
MemTxResult tzc380_deny(Imx8mqRegs *tzc, uint64_t addr, Imx8mqAccess access);

#endif

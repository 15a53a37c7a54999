/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#ifndef MX8_SANDBOX_H
#define MX8_SANDBOX_H

/* In the service's address space, for S-EL1 alone. */
#define MX8_SHIM_BASE 0x80000

/* Offsets in struct cna_sandbox_registers. */
#define MX8_REGISTERS_X30 240

/* Which of EL3's vectors was taken. */
#define MX8_EXIT_SYNCHRONOUS 0
#define MX8_EXIT_INTERRUPT   1
#define MX8_EXIT_SERROR	     2

#ifndef __ASSEMBLER__

#include <lib/xlat_tables/xlat_mmu_helpers.h>

#include <cna/sandbox_port.h>

extern const uint8_t mx8_sandbox_image[];
extern const uint8_t mx8_sandbox_shim[];
extern uint64_t mx8_sandbox_mmu[MMU_CFG_PARAM_MAX];

/* Swaps x0 to x30 and the stack pointer, and returns to ELR_EL3. */
unsigned int mx8_sandbox_enter(struct cna_sandbox_registers *registers);

#endif /* __ASSEMBLER__ */

#endif /* MX8_SANDBOX_H */

/*
 * A core that waits for a slave with no clock
 *
 * Blocking its thread would also block QMP, resets and, under -icount, the
 * other cores. So the core backs out of the instruction and sleeps, deaf to
 * interrupts as if it were off, and later executes the instruction again.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "target/arm/cpu.h"
#include "accel/tcg/cpu-ops.h"
#include "hw/misc/imx8mq_stall.h"

/* A value of CPUState::halted, so that whatever resets the core clears it. */
#define HALTED_BY_STALL 2

static const TCGCPUOps *arm_ops;

static void stall_or_abort(CPUState *cs, hwaddr physical, vaddr address,
                           unsigned size, MMUAccessType type, int mmu_index,
                           MemTxAttrs attrs, MemTxResult result,
                           uintptr_t return_address)
{
    if (result == IMX8MQ_MEMTX_STALL && type != MMU_INST_FETCH) {
        ARM_CPU(cs)->power_state = PSCI_OFF;
        cs->halted = HALTED_BY_STALL;
        cs->exception_index = EXCP_HLT;
        cpu_loop_exit_restore(cs, return_address);
    }
    arm_ops->do_transaction_failed(cs, physical, address, size, type, mmu_index,
                                   attrs, result, return_address);
}

void imx8mq_stall_init(CPUState *cpu)
{
    static TCGCPUOps ops;

    arm_ops = cpu->cc->tcg_ops;
    ops = *arm_ops;
    ops.do_transaction_failed = stall_or_abort;
    cpu->cc->tcg_ops = &ops;
}

static MemTxResult silence_read(void *opaque, hwaddr offset, uint64_t *value,
                                unsigned size, MemTxAttrs attrs)
{
    *value = 0;
    return IMX8MQ_MEMTX_STALL;
}

static MemTxResult silence_write(void *opaque, hwaddr offset, uint64_t value,
                                 unsigned size, MemTxAttrs attrs)
{
    return IMX8MQ_MEMTX_STALL;
}

static const MemoryRegionOps silence_ops = {
    .read_with_attrs = silence_read,
    .write_with_attrs = silence_write,
    .endianness = DEVICE_LITTLE_ENDIAN,
};

void imx8mq_stall_region_init(MemoryRegion *region, Object *owner,
                              uint64_t size)
{
    memory_region_init_io(region, owner, &silence_ops, NULL, "silence", size);
}

void imx8mq_stall_end(void)
{
    CPUState *cs;

    CPU_FOREACH(cs) {
        if (cs->halted == HALTED_BY_STALL) {
            ARM_CPU(cs)->power_state = PSCI_ON;
            cs->halted = 0;
            qemu_cpu_kick(cs);
        }
    }
}

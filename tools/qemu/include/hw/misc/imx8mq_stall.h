/*
 * A core that waits for a slave with no clock
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_MISC_IMX8MQ_STALL_H
#define HW_MISC_IMX8MQ_STALL_H

#include "exec/memory.h"

/* The slave has not answered yet. Only a core waits; DMA takes it as an error.
 */
#define IMX8MQ_MEMTX_STALL (1U << 7)

/* Makes every core of @cpu's class obey that result. Call it once. */
void imx8mq_stall_init(CPUState *cpu);

/* A region that gives that result to every access. */
void imx8mq_stall_region_init(MemoryRegion *region, Object *owner,
                              uint64_t size);

/* Every waiting core tries its access again. */
void imx8mq_stall_end(void);

#endif

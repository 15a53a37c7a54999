// SPDX-License-Identifier: GPL-2.0-only
/* Calls that involve no memory. */

#include <linux/arm-smccc.h>

#include "rogue.h"

#define REGISTERS_END 0x800

long rogue_call(u64 function, u64 x1, u64 x2, u64 x3, u64 x4, u64 *value)
{
	struct arm_smccc_res res;

	arm_smccc_smc(function, x1, x2, x3, x4, 0, 0, 0, &res);
	*value = res.a1;
	return (long)res.a0;
}

/* smc FUNCTION X1 X2 X3 X4: any call at all. Prints x0 to x3. */
int rogue_smc(const u64 *arg, struct rogue_output *out)
{
	struct arm_smccc_res res;

	arm_smccc_smc(arg[0], arg[1], arg[2], arg[3], arg[4], 0, 0, 0, &res);
	rogue_print(out, "%lx %lx %lx %lx", res.a0, res.a1, res.a2, res.a3);
	return 0;
}

/* counters: prints all of the monitor's. */
int rogue_counters(const u64 *arg, struct rogue_output *out)
{
	unsigned int counter;
	u64 value;

	for (counter = 0; counter < CNA_COUNTERS_NOW; counter++) {
		if (rogue_call(CNA_SMC_COUNTER, counter, 0, 0, 0, &value))
			return -EIO;
		rogue_print(out, "%llx ", value);
	}
	return 0;
}

/* fill VALUE: writes every register. Prints the offsets that were not denied.
 */
int rogue_fill(const u64 *arg, struct rogue_output *out)
{
	unsigned int offset;
	u64 unused;

	for (offset = 0; offset < REGISTERS_END; offset += sizeof(u32))
		if (rogue_call(CNA_SMC_REG_WRITE, offset, arg[0], 0, 0,
			       &unused) != CNA_E_DENIED)
			rogue_print(out, "%x ", offset);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0-only
/*
 * Make a panic final.
 *
 * A panicked kernel spins with interrupts on. It can still serve its NIC, which
 * would flatter the trusted service, and under icount every second of that
 * spinning is a billion instructions to emulate.
 */

#include <asm/arch_gicv3.h>
#include <linux/irqflags.h>
#include <linux/kernel.h>
#include <linux/module.h>

static long halt_forever(int state)
{
	local_irq_disable();
	/* An interrupt that is only masked would still end each WFI. */
	gic_write_grpen1(0);
	for (;;)
		wfi();
	return 0;
}

static int __init halt_on_panic_init(void)
{
	panic_blink = halt_forever;
	return 0;
}
module_init(halt_on_panic_init);

MODULE_DESCRIPTION("Halt the core after a panic, for the CNA benchmark");
MODULE_LICENSE("GPL v2");

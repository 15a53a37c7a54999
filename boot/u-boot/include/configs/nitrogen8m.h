/* SPDX-License-Identifier: GPL-2.0+ */

#ifndef __NITROGEN8M_H
#define __NITROGEN8M_H

#include <linux/sizes.h>
#include <asm/arch/imx-regs.h>

#ifdef CONFIG_XPL_BUILD
/* In OCRAM_S, between SPL's BSS and its stack. */
#define CFG_MALLOC_F_ADDR 0x182000
#endif

#define PHYS_SDRAM	0x40000000
#define PHYS_SDRAM_SIZE 0x80000000

#define CFG_SYS_SDRAM_BASE    PHYS_SDRAM
#define CFG_SYS_INIT_RAM_ADDR PHYS_SDRAM
#define CFG_SYS_INIT_RAM_SIZE SZ_512K

#define CFG_MXC_UART_BASE      UART_BASE_ADDR(1)
#define CFG_SYS_FSL_USDHC_NUM  1
#define CFG_SYS_FSL_ESDHC_ADDR 0
#define CFG_EMMC_DEVICE	       0

#endif

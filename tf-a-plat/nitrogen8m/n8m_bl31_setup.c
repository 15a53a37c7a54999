/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <arch_helpers.h>
#include <common/bl_common.h>
#include <drivers/console.h>
#include <drivers/delay_timer.h>
#include <drivers/generic_delay_timer.h>
#include <lib/mmio.h>
#include <lib/xlat_tables/xlat_tables_v2.h>
#include <plat/common/platform.h>

#include <gpc.h>
#include <imx8m_caam.h>
#include <imx_aipstz.h>
#include <imx_uart.h>
#include <n8m_private.h>
#include <n8m_secrets.h>
#include <plat_imx8.h>
#include <platform_def.h>

#define DEVICE_MAP (MT_DEVICE | MT_RW | MT_SECURE)
/* The bridges trust every master: the CSU decides. */
#define OPEN_BRIDGE(address)                                                \
	{                                                                   \
		.base = (address), .mpr0 = 0x77777777U, .mpr1 = 0x77777777U \
	}
/* Linux 5.10's drivers/soc/imx/gpcv2.c. */
#define GPC_USB_DOMAINS (BIT_32(2) | BIT_32(3))

static entry_point_info_t bl33;

void bl31_early_platform_setup2(u_register_t arg0, u_register_t arg1,
				u_register_t arg2, u_register_t arg3)
{
	static const struct aipstz_cfg bridges[] = {
		OPEN_BRIDGE(AIPSTZ1_BASE),
		OPEN_BRIDGE(AIPSTZ2_BASE),
		OPEN_BRIDGE(AIPSTZ3_BASE),
		OPEN_BRIDGE(AIPSTZ4_BASE),
		{ 0 },
	};
	static console_t console;

	n8m_lock_peripherals();
	imx_aipstz_init(bridges);
	(void)console_imx_uart_register(IMX_BOOT_UART_BASE,
					IMX_BOOT_UART_CLK_IN_HZ,
					IMX_CONSOLE_BAUDRATE, &console);
	/* Later the UART is Linux's, which may gate its clock. */
	console_set_scope(&console, CONSOLE_FLAG_BOOT);
	imx8m_caam_init();
	n8m_read_soc_revision();
	n8m_update_early_setup();
	n8m_lock_memory();

	SET_PARAM_HEAD(&bl33, PARAM_EP, VERSION_1, NON_SECURE);
	bl33.pc = PLAT_NS_IMAGE_OFFSET;
	bl33.spsr = SPSR_64(MODE_EL2, MODE_SP_ELX, DISABLE_ALL_EXCEPTIONS);
	/* Where U-Boot's i.MX8M code expects to hear of secure memory. */
	bl33.args.arg1 = IMX_DRAM_BASE + n8m_normal_ram_size();
	bl33.args.arg2 = N8M_DRAM_SIZE - n8m_normal_ram_size();
}

void bl31_plat_arch_setup(void)
{
	const mmap_region_t outside[] = {
		MAP_REGION_FLAT(IMX_AIPS_BASE, IMX_AIPS_SIZE, DEVICE_MAP),
		MAP_REGION_FLAT(IMX_TZASC_BASE, PAGE_SIZE, DEVICE_MAP),
		MAP_REGION_FLAT(IMX_GIC_BASE, IMX_GIC_SIZE, DEVICE_MAP),
		/* Non-secure and cacheable, to be coherent with Linux. */
		MAP_REGION_FLAT(IMX_DRAM_BASE, n8m_normal_ram_size(),
				MT_RW_DATA | MT_NS),
		{ 0 },
	};
	const mmap_region_t image[] = {
		MAP_REGION_FLAT(BL31_START, BL31_END - BL31_START,
				MT_RW_DATA | MT_SECURE),
		MAP_REGION_FLAT(BL_CODE_BASE, BL_CODE_END - BL_CODE_BASE,
				MT_CODE | MT_SECURE),
		MAP_REGION_FLAT(BL_RO_DATA_BASE,
				BL_RO_DATA_END - BL_RO_DATA_BASE,
				MT_RO_DATA | MT_SECURE),
		MAP_REGION_FLAT(BL_COHERENT_RAM_BASE,
				BL_COHERENT_RAM_END - BL_COHERENT_RAM_BASE,
				DEVICE_MAP),
		{ 0 },
	};

	if (n8m_is_hold_boot()) {
		mmap_add_region(N8M_STAGING_BASE, N8M_STAGING_BASE,
				N8M_STAGING_SIZE, MT_RW_DATA | MT_SECURE);
	}
	setup_page_tables(image, outside);
	enable_mmu_el3(0);
}

void bl31_platform_setup(void)
{
	generic_delay_timer_init();
	plat_gic_driver_init();
	plat_gic_init();
	imx_gpc_init();
	/* Linux can no longer ask the GPC for these. */
	mmio_setbits_32(IMX_GPC_BASE + PU_PGC_UP_TRG, GPC_USB_DOMAINS);

	n8m_secrets_setup();
	n8m_ethernet_power_up();
	n8m_lock_dma_masters();
	n8m_lock_domains();
	/* The first tick is taken before the normal world's first instruction.
	 */
	n8m_tick_setup();
	n8m_ethernet_start(n8m_self_check());
	n8m_update_start();
}

entry_point_info_t *bl31_plat_get_next_image_ep_info(uint32_t type)
{
	return (type == NON_SECURE) ? &bl33 : NULL;
}

unsigned int plat_get_syscnt_freq2(void)
{
	return COUNTER_FREQUENCY;
}

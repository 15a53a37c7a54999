/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include <arch_helpers.h>
#include <common/bl_common.h>
#include <common/debug.h>
#include <drivers/console.h>
#include <drivers/generic_delay_timer.h>
#include <lib/mmio.h>
#include <lib/xlat_tables/xlat_tables_v2.h>
#include <plat/common/platform.h>

#include <cna/manifest.h>
#include <imx8m_caam.h>
#include <imx_aipstz.h>
#include <imx_uart.h>
#include <mx8_platform.h>
#include <mx8_private.h>
#include <mx8_secrets.h>
#include <plat_imx8.h>
#include <platform_def.h>

#define DEVICE_MAP (MT_DEVICE | MT_RW | MT_SECURE)
/* AIPSTZ1 to 4 trust every master: the CSU decides. */
#define OPEN_BRIDGE(address)                                                \
	{                                                                   \
		.base = (address), .mpr0 = 0x77777777U, .mpr1 = 0x77777777U \
	}

static entry_point_info_t bl33;

/* Before anything reads it. The normal world never starts after a bad one. */
static void check_manifest(void)
{
	const char *key;
	const char *error = cna_manifest_check(&key);

	if (error != NULL) {
		ERROR("CNA: bad manifest: %s: %s\n", error, key);
		panic();
	}
}

void bl31_early_platform_setup2(u_register_t arg0, u_register_t arg1,
				u_register_t arg2, u_register_t arg3)
{
	static const struct aipstz_cfg bridges[] = {
		OPEN_BRIDGE(0x301f0000U),
		OPEN_BRIDGE(0x305f0000U),
		OPEN_BRIDGE(0x309f0000U),
		OPEN_BRIDGE(0x32df0000U),
		{ 0 },
	};
	static console_t console;

	imx_aipstz_init(bridges);
	(void)console_imx_uart_register(IMX_BOOT_UART_BASE,
					IMX_BOOT_UART_CLK_IN_HZ,
					IMX_CONSOLE_BAUDRATE, &console);
	/* Later the UART is Linux's, which may gate its clock. */
	console_set_scope(&console, CONSOLE_FLAG_BOOT);
	check_manifest();
	mx8_lock_peripherals();
	imx8m_caam_init();
	mx8_soc_info = mx8_soc_revision();
	mx8_clocks_leave_plls();
	mx8_plls_setup();
	mx8_update_early_setup();
	/* guard: carve-out */
	mx8_lock_memory();

	SET_PARAM_HEAD(&bl33, PARAM_EP, VERSION_1, NON_SECURE);
	bl33.pc = PLAT_NS_IMAGE_OFFSET;
	bl33.spsr = SPSR_64(MODE_EL2, MODE_SP_ELX, DISABLE_ALL_EXCEPTIONS);
	/* Where U-Boot's i.MX8M code expects to hear of secure memory. */
	bl33.args.arg1 = IMX_DRAM_BASE + mx8_normal_ram_size();
	bl33.args.arg2 = MX8_DRAM_SIZE - mx8_normal_ram_size();
}

void bl31_plat_arch_setup(void)
{
	const mmap_region_t outside[] = {
		MAP_REGION_FLAT(IMX_AIPS_BASE, IMX_AIPS_SIZE, DEVICE_MAP),
		MAP_REGION_FLAT(IMX_TZASC_BASE, PAGE_SIZE, DEVICE_MAP),
		MAP_REGION_FLAT(IMX_GIC_BASE, IMX_GIC_SIZE, DEVICE_MAP),
		/* Non-secure and cacheable, to be coherent with Linux. */
		MAP_REGION_FLAT(IMX_DRAM_BASE, mx8_normal_ram_size(),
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

	if (mx8_is_hold_boot()) {
		mmap_add_region(MX8_STAGING_BASE, MX8_STAGING_BASE,
				MX8_STAGING_SIZE, MT_RW_DATA | MT_SECURE);
	}
	setup_page_tables(image, outside);
	enable_mmu_el3(0);
}

void bl31_platform_setup(void)
{
	uint32_t missing;

	generic_delay_timer_init();
	plat_gic_driver_init();
	plat_gic_init();
	mx8_soc_power_up();

	mx8_kept_setup();
	if (cna_manifest_number("lockdown.caam") != 0U) {
		if (MX8_IS_MANAGED) {
			mx8_secrets_ask_caam();
		}
		/* Also if the key is not used: another firmware may use it. */
		/* guard: door-shut */
		mmio_setbits_32(MX8_CAAM_SCFGR, MX8_PRIBLOB_SHUT);
	}
	mx8_ethernet_start_clocks();
	mx8_board_connect_phy();
	mx8_lock_dma_masters();
	mx8_lock_clocks();
	mx8_lock_domains();
	mx8_watchdog_setup();
	/* The first tick is taken before the normal world's first instruction.
	 */
	mx8_tick_setup();
	missing = mx8_self_check();
	if (MX8_IS_MANAGED) {
		mx8_secrets_setup(missing);
	}
	/* Each is a DMA master, and their call waits on the counter. */
	if ((cna_manifest_number("linux.devices") != 0U) &&
	    /* guard: devices-need-lockdown */
	    (missing == 0U)) {
		mx8_soc_offer_devices();
	}
	mx8_ethernet_start(missing);
	mx8_update_start();
}

entry_point_info_t *bl31_plat_get_next_image_ep_info(uint32_t type)
{
	return (type == NON_SECURE) ? &bl33 : NULL;
}

unsigned int plat_get_syscnt_freq2(void)
{
	return COUNTER_FREQUENCY;
}

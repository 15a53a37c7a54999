/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * The TZC-380 in front of DRAM. Sources: TF-A's tzc380.h and imx8mq port, and
 * OP-TEE's plat-imx/tzc380.c for the aliases and the lockdown.
 */

#include <arch_helpers.h>
#include <common/debug.h>
#include <drivers/arm/tzc380.h>
#include <lib/cassert.h>
#include <lib/mmio.h>

#include <mx8_private.h>
#include <platform_def.h>

#define GPR10			(IMX_IOMUX_GPR_BASE + IOMUXC_GPR10)
#define GPR10_ON_AND_LOCKED	(GPR_TZASC_EN | GPR_TZASC_EN_LOCK)
/* SEC_ERR_RESP_EN and its lock, from NXP's MIMX8MQ6_cm4.h. */
#define GPR10_REFUSE_WITH_ERROR (BIT_32(2) | BIT_32(18))
#define GPR1_TZASC_BOOT_LOCK	BIT_32(23)
#define LOCKDOWN_ENABLE		BIT_32(31)
#define LOCKDOWN_SELECT_RANGE	BIT_32(0)

#define REGION(size, permissions)                                   \
	(TZC_ATTR_REGION_SIZE((uint32_t)__builtin_ctz(size) - 1U) | \
	 (permissions) | TZC_ATTR_REGION_ENABLE)

/* The first that the table below leaves unused. */
#define STAGING_REGION 3U
#define STAGING_OFFSET (MX8_STAGING_BASE - IMX_DRAM_BASE)

CASSERT(IS_POWER_OF_TWO(BL31_SIZE), assert_carve_out_is_one_region);
CASSERT(MX8_LINUX_RAM_SIZE + BL31_SIZE == MX8_DRAM_SIZE,
	assert_carve_out_ends_dram);

/*
 * The highest matching region wins, and addresses count from DRAM's start.
 * Region 0 matches everything, so it is what closes the aliases.
 */
static const struct {
	uint32_t base;
	uint32_t attributes;
} regions[REGION_MAX] = {
	{ 0U, TZC_ATTR_SP_S_RW },
	{ 0U, REGION(MX8_DRAM_SIZE, TZC_ATTR_SP_ALL) },
	{ MX8_LINUX_RAM_SIZE, REGION(BL31_SIZE, TZC_ATTR_SP_S_RW) },
};

static bool is_mirrored;

static uint32_t tzc_read(uint32_t offset)
{
	return mmio_read_32(IMX_TZASC_BASE + offset);
}

static uint32_t last_region(void)
{
	return tzc_read(TZC380_CONFIGURATION_OFF) & BUILD_CONFIG_NR_MASK;
}

static bool shows_at(uintptr_t address, volatile uint32_t *word, uint32_t value)
{
	*word = value;
	/* Reading it back takes it out of the DRAM controller's queue. */
	(void)*word;
	dsbsy();
	return mmio_read_32(address) == value;
}

/*
 * DRAM that SPL has set up for the wrong chips ignores an address bit, behind
 * the TZASC. Lower bits than these stay within the carve-out. No cache is on.
 */
static bool finds_mirror(void)
{
	static volatile uint32_t word;
	uintptr_t offset = (uintptr_t)&word - IMX_DRAM_BASE;

	for (uintptr_t bit = BL31_SIZE; bit < MX8_DRAM_SIZE; bit <<= 1) {
		uintptr_t twin = IMX_DRAM_BASE + (offset ^ bit);

		if (shows_at(twin, &word, 0U) &&
		    shows_at(twin, &word, UINT32_MAX)) {
			ERROR("CNA: the carve-out shows at 0x%lx too: is RANKS right?\n",
			      twin);
			return true;
		}
	}
	return false;
}

void mx8_lock_memory(void)
{
	/* guard: dram-mirror */
	is_mirrored = finds_mirror();
	/* guard: refusals-are-errors */
	mmio_setbits_32(GPR10, GPR10_REFUSE_WITH_ERROR);

	/* It can be switched in only while DRAM is idle, which is SPL's job. */
	if ((mmio_read_32(GPR10) & GPR_TZASC_EN) == 0U) {
		return;
	}
	mmio_setbits_32(GPR10, GPR_TZASC_EN_LOCK);

	tzc380_init(IMX_TZASC_BASE);
	for (uint32_t i = 0U; i <= last_region(); i++) {
		tzc380_configure_region(i, regions[i].base,
					regions[i].attributes);
	}
	if (mx8_is_hold_boot()) {
		tzc380_configure_region(
			STAGING_REGION, STAGING_OFFSET,
			REGION(MX8_STAGING_SIZE, TZC_ATTR_SP_S_RW));
	}
	tzc380_set_action(ACTION_RV_LOWERR);

	mmio_write_32(IMX_TZASC_BASE + LOCKDOWN_RANGE_OFF,
		      LOCKDOWN_ENABLE | last_region());
	mmio_write_32(IMX_TZASC_BASE + LOCKDOWN_SELECT_OFF,
		      LOCKDOWN_SELECT_RANGE);
	mmio_setbits_32(MX8_IOMUXC_GPR1, GPR1_TZASC_BOOT_LOCK);
}

/* Whether the normal world may use the byte at this offset into DRAM. */
static bool is_open(uint64_t offset)
{
	uint32_t attributes = tzc_read(REGION_ATTRIBUTES_OFF(0));

	for (uint32_t i = 1U; i <= last_region(); i++) {
		uint32_t candidate = tzc_read(REGION_ATTRIBUTES_OFF(i));
		uint32_t shift = (candidate & TZC_REGION_SIZE_MASK) >>
				 TZC_REGION_SIZE_SHIFT;
		uint64_t base = tzc_read(REGION_SETUP_LOW_OFF(i));

		if (((candidate & TZC_ATTR_REGION_EN_MASK) != 0U) &&
		    (((offset ^ base) >> shift) <= 1U)) {
			attributes = candidate;
		}
	}
	return (attributes & TZC_ATTR_SP_NS_RW) != 0U;
}

bool mx8_memory_is_locked(void)
{
	return !is_mirrored &&
	       ((mmio_read_32(GPR10) & GPR10_ON_AND_LOCKED) ==
		GPR10_ON_AND_LOCKED) &&
	       ((tzc_read(LOCKDOWN_RANGE_OFF) & LOCKDOWN_ENABLE) != 0U) &&
	       !is_open(MX8_LINUX_RAM_SIZE) && !is_open(MX8_DRAM_SIZE - 1U) &&
	       !(mx8_is_hold_boot() && is_open(STAGING_OFFSET)) &&
	       !is_open((uint64_t)MX8_DRAM_SIZE + MX8_LINUX_RAM_SIZE);
}

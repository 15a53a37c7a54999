/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* The service's address space. It is built once, and never changes. */

#include <arch_helpers.h>
#include <lib/utils.h>
#include <lib/xlat_tables/xlat_tables_v2.h>

#include <cna/manifest.h>
#include <cna/sandbox_abi.h>
#include <cna_service_layout.h>
#include <mx8_private.h>
#include <platform_def.h>

#include "mx8_sandbox.h"

/* One second-level table, and a third-level one for each 2 MiB touched. */
#define TABLES \
	(5U +  \
	 (CNA_SERVICE_READ_ONLY_SIZE + CNA_SERVICE_RAM_SIZE) / 0x200000U + 1U)
#define SERVICE (MT_SECURE | MT_USER)

REGISTER_XLAT_CONTEXT2(sandbox, MAX_MMAP_REGIONS, TABLES,
		       PLAT_VIRT_ADDR_SPACE_SIZE, PLAT_PHY_ADDR_SPACE_SIZE,
		       EL1_EL0_REGIME, TFA_SECTION_DOT "xlat_table",
		       TFA_SECTION_DOT "base_xlat_table");

uint64_t mx8_sandbox_mmu[MMU_CFG_PARAM_MAX];

static uint8_t ram[CNA_SERVICE_RAM_SIZE] __aligned(PAGE_SIZE);
static uint8_t kept[PAGE_SIZE] __aligned(PAGE_SIZE);

static void map(const void *memory, uintptr_t address, size_t size,
		unsigned int attributes)
{
	mmap_region_t region =
		MAP_REGION((uintptr_t)memory, address, size, attributes);

	mmap_add_region_ctx(&sandbox_xlat_ctx, &region);
}

const struct cna_sandbox_memory *cna_port_sandbox_init(void)
{
	static const struct cna_sandbox_memory memory = {
		.image = mx8_sandbox_image,
		.read_only_size = CNA_SERVICE_READ_ONLY_SIZE,
		.ram = ram,
		.ram_size = sizeof(ram),
	};

	map(mx8_sandbox_shim, MX8_SHIM_BASE, PAGE_SIZE,
	    MT_CODE | MT_SECURE | MT_PRIVILEGED);
	map(mx8_sandbox_image, CNA_SANDBOX_IMAGE_BASE, CNA_SERVICE_CODE_SIZE,
	    MT_CODE | SERVICE);
	map(&mx8_sandbox_image[CNA_SERVICE_CODE_SIZE],
	    CNA_SANDBOX_IMAGE_BASE + CNA_SERVICE_CODE_SIZE,
	    CNA_SERVICE_READ_ONLY_SIZE - CNA_SERVICE_CODE_SIZE,
	    MT_RO_DATA | SERVICE);
	map(ram, CNA_SANDBOX_RAM_BASE, sizeof(ram), MT_RW_DATA | SERVICE);
	map(kept, CNA_SANDBOX_KEPT, sizeof(kept), MT_RW_DATA | SERVICE);
	map(cna_manifest, CNA_SANDBOX_MANIFEST, CNA_MANIFEST_SIZE,
	    MT_RO_DATA | SERVICE);
	if (mx8_is_hold_boot()) {
		/* It was Linux's RAM, which can outlast a reset. */
		zero_normalmem((void *)MX8_STAGING_BASE, MX8_STAGING_SIZE);
		map((const void *)MX8_STAGING_BASE, CNA_SANDBOX_STAGING,
		    MX8_STAGING_SIZE, MT_RW_DATA | SERVICE);
	}
	init_xlat_tables_ctx(&sandbox_xlat_ctx);
	setup_mmu_cfg(mx8_sandbox_mmu, 0U, sandbox_xlat_ctx.base_table,
		      sandbox_xlat_ctx.pa_max_address,
		      sandbox_xlat_ctx.va_max_address, EL1_EL0_REGIME);

	/*
	 * TLB entries carry their security state, and this is the only secure
	 * address space below EL3. So once is enough, and no ASID is needed.
	 */
	clean_dcache_range((uintptr_t)mx8_sandbox_image, CNA_SERVICE_CODE_SIZE);
	clean_dcache_range((uintptr_t)mx8_sandbox_shim, PAGE_SIZE);
	__asm__ volatile("tlbi alle1is\n\tic ialluis" : : : "memory");
	dsbish();
	isb();
	return &memory;
}

/*
 * Copyright (c) 2026, The CNA authors. All rights reserved.
 *
 * SPDX-License-Identifier: BSD-3-Clause
 */

/*
 * One cluster. TF-A's imx8_topology.c accepts a core and a cluster too many,
 * and 2.8's PSCI then indexes its tables with what Linux gave it.
 */

#include <arch.h>
#include <plat/common/platform.h>

#include <platform_def.h>

const unsigned char *plat_get_power_domain_tree_desc(void)
{
	static const unsigned char tree[] = {
		PWR_DOMAIN_AT_MAX_LVL,
		PLATFORM_CLUSTER_COUNT,
		PLATFORM_CORE_COUNT,
	};

	return tree;
}

int plat_core_pos_by_mpidr(u_register_t mpidr)
{
	u_register_t core = mpidr & MPIDR_AFFINITY_MASK;

	return (core < PLATFORM_CORE_COUNT) ? (int)core : -1;
}

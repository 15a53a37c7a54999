// SPDX-License-Identifier: GPL-2.0+
/* Keeps Linux away from the controllers that BL31 closes. */

#include <fdt_support.h>
#include <fdtdec.h>
#include <asm/arch/imx-regs.h>
#include <linux/kernel.h>
#include <linux/libfdt.h>

#include "monitor.h"
#include "tree_fix.h"

/* With its job rings. NXP's trees also give its secure memory a node. */
#define CAAM_BASE	   0x30900000
#define CAAM_SIZE	   SZ_256K
#define CAAM_SM_COMPATIBLE "fsl,imx6q-caam-sm"

/* BL31's mx8_soc_controllers[]. ENET and OCOTP have files of their own. */
static const struct {
	u32 base;
	u32 size;
} closed[] = {
	{ 0x28000000, SZ_16M }, /* CoreSight, behind the DAP */
	{ 0x30270000, SZ_64K }, /* the oscillator */
	{ 0x30310000, SZ_64K }, /* the ROM's patches */
	{ IOMUXC_GPR_BASE_ADDR, SZ_64K },
	{ SNVS_BASE_ADDR, SZ_64K },
	{ SRC_BASE_ADDR, SZ_64K },
	{ GPC_BASE_ADDR, SZ_64K },
	{ 0x303d0000, SZ_64K }, /* RDC */
	{ CSU_BASE_ADDR, SZ_64K },
	{ SYSCNT_CTRL_BASE_ADDR, SZ_64K },
	{ TZASC_BASE_ADDR, SZ_64K },
	{ 0x3c000000, SZ_32M }, /* DRAM's PHY, controller and monitor */
};

/* These have no registers, and work through closed ones or refused calls. */
static const char *const stranded[] = {
	"arm,coresight-static-funnel",
	"fsl,imx8mq-cm4",
	/* NXP's kernels. */
	"fsl,imx_busfreq",
	"fsl,imx6q-caam-secvio",
	"fsl,imx8mq-rpmsg",
};

/* The GPC and the GIC describe an interrupt alike. */
static void replace_parents(void *blob, int node, u32 gpc, u32 gic)
{
	int size;
	fdt32_t *cells = fdt_getprop_w(blob, node, "interrupt-parent", &size);

	if (size == sizeof(*cells) && fdt32_to_cpu(*cells) == gpc)
		*cells = cpu_to_fdt32(gic);

	cells = fdt_getprop_w(blob, node, "interrupts-extended", &size);
	for (s64 i = 0; i < size / (int)sizeof(*cells); i++) {
		u32 parent = fdt32_to_cpu(cells[i]);

		if (parent == gpc)
			cells[i] = cpu_to_fdt32(gic);
		i += fdtdec_get_uint(blob,
				     fdt_node_offset_by_phandle(blob, parent),
				     "#interrupt-cells", 0);
	}
}

/* The GPC only added wake-up from power-down, which PSCI refuses. */
static int bypass_gpc(void *blob)
{
	u32 gpc = fdt_get_phandle(
		blob, fdt_node_offset_by_compatible(blob, -1, GPC_COMPATIBLE));
	u32 gic;

	if (!gpc)
		return 0;
	gic = fdt_get_phandle(
		blob, fdt_node_offset_by_compatible(blob, -1, GIC_COMPATIBLE));
	if (!gic)
		return tree_refuse("routes no interrupt to the GIC");

	for (int node = 0; node >= 0; node = fdt_next_node(blob, node, NULL))
		replace_parents(blob, node, gpc, gic);

	return 0;
}

/* The core stays powered, and so does its secure timer. */
static int add_standby(void *blob, int cpus, u32 *phandle)
{
	int node = fdt_find_or_add_subnode(blob, cpus, "idle-states");
	int err = node < 0 ? node
			   : fdt_setprop_string(blob, node, "entry-method",
						"psci");

	node = err ?: fdt_find_or_add_subnode(blob, node, "cpu-standby");
	if (node < 0)
		return node;
	*phandle = fdt_create_phandle(blob, node);
	if (!*phandle)
		return -FDT_ERR_NOSPACE;

	return fdt_setprop_string(blob, node, "compatible", "arm,idle-state") ?:
	       fdt_setprop_u32(blob, node, "arm,psci-suspend-param", 0) ?:
	       fdt_setprop_u32(blob, node, "entry-latency-us", 10) ?:
	       fdt_setprop_u32(blob, node, "exit-latency-us", 10) ?:
	       fdt_setprop_u32(blob, node, "min-residency-us", 1000);
}

static int idle_in_standby(void *blob)
{
	int cpus = fdt_path_offset(blob, "/cpus");
	u32 standby;
	int node, err;

	if (cpus < 0)
		return tree_refuse("has no /cpus");
	err = add_standby(blob, cpus, &standby);
	fdt_for_each_node_by_compatible(node, blob, -1, CORE_COMPATIBLE) err =
		err ?: fdt_setprop_u32(blob, node, "cpu-idle-states", standby);

	return err;
}

static bool is_closed(const void *blob, int node, u64 address)
{
	for (int i = 0; i < ARRAY_SIZE(closed); i++) {
		if (address - closed[i].base < closed[i].size)
			return true;
	}

	return monitor_has_closed(CNA_CLOSED_CAAM) &&
	       (address - CAAM_BASE < CAAM_SIZE ||
		!fdt_node_check_compatible(blob, node, CAAM_SM_COMPATIBLE));
}

static int hide_if_closed(void *blob, int node, u64 address)
{
	if (!is_closed(blob, node, address))
		return 0;
	/* Linux maps a syscon whatever its status. */
	fdt_delprop(blob, node, "compatible");

	return fdt_status_disabled(blob, node);
}

static int disable_stranded(void *blob)
{
	int node, err = 0;

	for (int i = 0; i < ARRAY_SIZE(stranded); i++) {
		fdt_for_each_node_by_compatible(node, blob, -1, stranded[i])
			err = err ?: fdt_status_disabled(blob, node);
	}

	return err;
}

int tree_fix_soc(void *blob)
{
	return bypass_gpc(blob) ?: idle_in_standby(blob) ?:
	       tree_for_each_device(blob, hide_if_closed) ?:
	       disable_stranded(blob);
}

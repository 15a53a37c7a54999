// SPDX-License-Identifier: GPL-2.0+

#include <fdt_support.h>
#include <fdtdec.h>
#include <stdio.h>
#include <asm/arch/sys_proto.h>
#include <linux/libfdt.h>

#include "devices.h"
#include "lockdown.h"
#include "monitor.h"
#include "tree_fix.h"

/* BL31 passes these in x1 and x2, as it would a TEE's. */
#define SECURE_BASE rom_pointer[0]
#define SECURE_SIZE rom_pointer[1]

static bool has_node(const void *blob, const char *compatible)
{
	return fdt_node_offset_by_compatible(blob, -1, compatible) >= 0;
}

/* The i.MX8M Plus has a fragment too, and another clock controller. */
static bool has_fragment(const void *blob)
{
	return has_node(blob, ENET_COMPATIBLE) &&
	       has_node(blob, "fsl,imx8mq-ccm");
}

/* A program other than Linux may come with a tree that describes nothing. */
static bool names_a_machine(const void *blob)
{
	return fdt_getprop(blob, 0, "compatible", NULL);
}

const char *tree_check(const void *blob)
{
	if (fdt_path_offset(blob, "/fragment/__overlay__") >= 0)
		return "is an overlay, not a board's whole tree";
	if (!names_a_machine(blob) || has_fragment(blob))
		return NULL;
	if (fdt_node_check_compatible(blob, 0, "fsl,imx8mq"))
		return "is not for an i.MX8MQ";
	if (!has_node(blob, GIC_COMPATIBLE))
		return "has no GICv3";
	/* Such a monitor does not hold ENET's clocks: its own fragment does. */
	if (!monitor_fuses())
		return "needs the imx8mq-cna.dtsi of this older BL31";

	return NULL;
}

/*
 * A driver of such a region, as ramoops, would abort. This is not part of
 * tree_check(), since secure memory is larger in the hold.
 */
static int check_reserved_memory(const void *blob)
{
	int parent = fdt_path_offset(blob, "/reserved-memory");
	int node;

	if (parent < 0 || has_fragment(blob))
		return 0;

	fdt_for_each_subnode(node, blob, parent)
	{
		fdt_size_t size;
		fdt_addr_t start = fdtdec_get_addr_size_auto_parent(
			blob, parent, node, "reg", 0, &size, false);

		if (start < SECURE_BASE + SECURE_SIZE &&
		    start + size > SECURE_BASE && tree_is_enabled(blob, node) &&
		    fdt_getprop(blob, node, "compatible", NULL))
			return tree_refuse(
				"gives a driver a region of secure memory");
	}

	return 0;
}

static int reserve_secure_memory(void *blob)
{
	struct fdt_memory carveout = { SECURE_BASE,
				       SECURE_BASE + SECURE_SIZE - 1 };

	printf("   Reserving secure memory at %08lx, size %lx\n", SECURE_BASE,
	       SECURE_SIZE);

	return fdtdec_add_reserved_memory(blob, "cna", &carveout, NULL, 0, NULL,
					  FDTDEC_RESERVED_MEMORY_NO_MAP);
}

/* So that one root file system runs cna-store only where that has work. */
static int announce_store(void *blob)
{
	int chosen;

	if (!monitor_has_closed(CNA_CLOSED_STORE))
		return 0;
	chosen = fdt_find_or_add_subnode(blob, 0, "chosen");

	return chosen < 0 ? chosen
			  : fdt_setprop_empty(blob, chosen, "cna,store");
}

static int fix_machine(void *blob)
{
	int err;

	if (!names_a_machine(blob) || !monitor_fuses())
		return 0;

	err = check_reserved_memory(blob);
	/* Before tree_fix_soc(), which hides the controllers that they use. */
	err = err ?: devices_fix_tree(blob);
	err = err ?: tree_fix_enet(blob);
	err = err ?: tree_fix_fuses(blob);
	err = err ?: announce_store(blob);

	return err ?: tree_fix_soc(blob);
}

int tree_fix(void *blob)
{
	const char *flaw = tree_check(blob);
	/* This also forgets the flaw of another slot's tree. */
	int err = tree_refuse(flaw);

	if (!flaw)
		err = fix_machine(blob);
	err = err ?: lockdown_fix_tree(blob);
	err = err ?: reserve_secure_memory(blob);
	if (!err)
		return 0;

	if (err == -FDT_ERR_NOSPACE)
		tree_refuse("needs more changes than there is room for");
	else if (!tree_flaw())
		tree_refuse("has a node that cannot be changed for CNA");
	printf("CNA: the device tree %s\n", tree_flaw());

	return err;
}

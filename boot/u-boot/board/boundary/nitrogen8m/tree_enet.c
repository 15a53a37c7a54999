// SPDX-License-Identifier: GPL-2.0+
/* ENET is the monitor's, and Linux reaches it by SMC. */

#include <fdt_support.h>
#include <net.h>
#include <stdio.h>
#include <linux/kernel.h>
#include <linux/libfdt.h>

#include "monitor.h"
#include "tree_fix.h"

#define ENET_BASE_ADDR 0x30be0000

static const char *const dropped[] = {
	/* The monitor has set the clocks, and is using them. */
	"assigned-clocks",
	"assigned-clock-parents",
	"assigned-clock-rates",
	/* Wake-on-LAN, which stops ENET. The last name is NXP's. */
	"fsl,magic-packet",
	"fsl,stop-mode",
	"stop-mode",
	/* Only give_fused_mac() knows whether Linux may use that address. */
	"nvmem-cells",
	"nvmem-cell-names",
};

static bool has_mac(const void *blob, int node, const char *name)
{
	int size;
	const u8 *mac = fdt_getprop(blob, node, name, &size);

	return size == ARP_HLEN && is_valid_ethaddr(mac);
}

/* With none in the tree, the driver finds linux.mac in the monitor. */
static int give_fused_mac(void *blob, int node)
{
	const struct public_fuses *fuses = monitor_fuses();
	const char *obstacle = NULL;
	u8 mac[ARP_HLEN];

	/* The monitor has then weighed the fused address itself. */
	if (monitor_has_closed(CNA_CHOSEN_MAC))
		return 0;

	/* As imx_get_mac_from_fuse(). */
	for (int i = 0; i < ARP_HLEN; i++)
		mac[i] = fuses->mac >> (8 * (ARP_HLEN - 1 - i));
	if (is_zero_ethaddr(mac) || has_mac(blob, node, "mac-address") ||
	    has_mac(blob, node, "local-mac-address"))
		return 0;

	if (monitor_has_closed(CNA_CLOSED_MAC))
		obstacle = "linux.strict_host or shared addressing is on";
	else if (!memcmp(mac, fuses->trusted_mac, sizeof(mac)))
		obstacle = "it is trusted.mac";
	else if (!is_valid_ethaddr(mac))
		obstacle = "it is not unicast";
	if (!obstacle)
		return fdt_setprop(blob, node, "local-mac-address", mac,
				   sizeof(mac));

	printf("CNA: Linux gets linux.mac, not the fused %pM: %s\n", mac,
	       obstacle);

	return 0;
}

/* BL31 has reset the PHY, and another reset would undo its settings. */
static void drop_phy_resets(void *blob, int node)
{
	int depth = 0;

	fdt_delprop(blob, node, "phy-reset-gpios");
	while ((node = fdt_next_node(blob, node, &depth)) >= 0 && depth > 0)
		fdt_delprop(blob, node, "reset-gpios");
}

int tree_fix_enet(void *blob)
{
	int node = tree_node_at(blob, ENET_BASE_ADDR);
	int err = 0;

	if (node < 0)
		return node == -FDT_ERR_NOTFOUND ? 0 : node;

	/* A tree with the fragment has always had linux.mac. */
	if (fdt_node_check_compatible(blob, node, ENET_COMPATIBLE))
		err = give_fused_mac(blob, node);
	node = err ?: tree_keep_supply(blob, node, "phy-supply");
	if (node < 0)
		return node;

	for (int i = 0; i < ARRAY_SIZE(dropped); i++)
		fdt_delprop(blob, node, dropped[i]);
	drop_phy_resets(blob, node);

	/* With no fallback: a driver that maps the registers would abort. */
	return fdt_setprop_string(blob, node, "compatible", ENET_COMPATIBLE) ?:
	       /* The monitor copies frames with the CPU. */
	       fdt_setprop_empty(blob, node, "dma-coherent") ?:
	       fdt_setprop_u32(blob, node, "fsl,num-tx-queues", 1) ?:
	       fdt_setprop_u32(blob, node, "fsl,num-rx-queues", 1);
}

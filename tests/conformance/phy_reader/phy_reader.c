// SPDX-License-Identifier: GPL-2.0-only
/* Loads only if eth0's driver reads the PHY's ID right, again and again. */

#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/phy.h>
#include <linux/rtnetlink.h>

#define ROUNDS 300

/* The two halves differ, so an answer that is left over shows. */
static bool reads_its_id(struct phy_device *phy)
{
	return phy_read(phy, MII_PHYSID1) == phy->phy_id >> 16 &&
	       phy_read(phy, MII_PHYSID2) == (phy->phy_id & 0xffff);
}

static int __init phy_reader_init(void)
{
	struct net_device *dev;
	int round = 0;

	rtnl_lock();
	dev = __dev_get_by_name(&init_net, "eth0");
	if (dev && dev->phydev)
		while (round < ROUNDS && reads_its_id(dev->phydev))
			round++;
	rtnl_unlock();
	return round == ROUNDS ? 0 : -EIO;
}
module_init(phy_reader_init);

static void __exit phy_reader_exit(void)
{
}
module_exit(phy_reader_exit);

MODULE_DESCRIPTION("Keeps the MDIO bus busy, for CNA's conformance suite");
MODULE_LICENSE("GPL v2");

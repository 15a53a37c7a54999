// SPDX-License-Identifier: GPL-2.0-only
/*
 * While loaded, has eth0's driver send every frame back by XDP_TX.
 *
 * The lab's kernel leaves out the bpf() system call, which is slow to compile,
 * so this hands the driver a program as the networking core would.
 */

#include <linux/filter.h>
#include <linux/module.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>

static struct bpf_prog *program;

static int attach(struct bpf_prog *prog)
{
	struct netdev_bpf request = { .command = XDP_SETUP_PROG, .prog = prog };
	struct net_device *dev;
	int err = -EOPNOTSUPP;

	rtnl_lock();
	dev = __dev_get_by_name(&init_net, "eth0");
	if (dev && dev->netdev_ops->ndo_bpf)
		err = dev->netdev_ops->ndo_bpf(dev, &request);
	rtnl_unlock();
	return err;
}

static int __init reflector_init(void)
{
	struct sock_filter verdict = BPF_STMT(BPF_RET | BPF_K, XDP_TX);
	struct sock_fprog_kern source = { .len = 1, .filter = &verdict };
	int err = bpf_prog_create(&program, &source);

	/* With the system call, the driver would free the program too. */
	BUILD_BUG_ON(IS_ENABLED(CONFIG_BPF_SYSCALL));
	if (err)
		return err;

	err = attach(program);
	if (err)
		bpf_prog_destroy(program);
	return err;
}
module_init(reflector_init);

static void __exit reflector_exit(void)
{
	attach(NULL);
	bpf_prog_destroy(program);
}
module_exit(reflector_exit);

MODULE_DESCRIPTION("Reflect frames by XDP, for the CNA conformance suite");
MODULE_LICENSE("GPL v2");

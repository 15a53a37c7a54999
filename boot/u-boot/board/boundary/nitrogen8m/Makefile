# SPDX-License-Identifier: GPL-2.0+

ifdef CONFIG_XPL_BUILD
# The timing file is the vendor's; see docs/guide/flashing.md in CNA.
obj-y += spl.o spl_dram.o spl_power.o lpddr4_timing_8mq.o
else
obj-y += count.o emmc.o late_init.o monitor.o nitrogen8m.o rpmb.o slot.o wipe.o
obj-y += emmc_protect.o record.o record_store.o result.o
obj-y += boot_linux.o fit_check.o fit_images.o fit_kernel.o image_keys.o
obj-y += channel.o courier.o
obj-y += devices.o lockdown.o
obj-y += tree.o tree_enet.o tree_fix.o tree_fuses.o tree_soc.o
obj-y += update_boot.o update_hold.o update_linux.o update_slot.o
endif

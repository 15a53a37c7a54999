# SPDX-License-Identifier: GPL-2.0+

obj-y += emmc.o firmware_check.o record.o record_store.o result.o rpmb.o
obj-y += update_slot.o

ifdef CONFIG_XPL_BUILD
# The timing file is the vendor's; see docs/guide/flashing.md in CNA.
obj-y += spl.o spl_dram.o spl_power.o lpddr4_timing_8mq.o
obj-y += spl_slots.o spl_trial.o
else
obj-y += count.o emmc_protect.o late_init.o monitor.o nitrogen8m.o slot.o wipe.o
obj-y += firmware.o firmware_report.o
obj-y += boot_linux.o fit_check.o fit_images.o fit_kernel.o image_keys.o
obj-y += channel.o courier.o
obj-y += devices.o lockdown.o
obj-y += tree.o tree_enet.o tree_fix.o tree_fuses.o tree_soc.o
obj-y += update_boot.o update_hold.o update_linux.o
endif

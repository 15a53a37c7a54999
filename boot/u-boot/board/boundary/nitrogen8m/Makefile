# SPDX-License-Identifier: GPL-2.0+

ifdef CONFIG_XPL_BUILD
# The timing file is the vendor's; see docs/flashing.md in CNA.
obj-y += spl.o spl_power.o lpddr4_timing_8mq.o
else
obj-y += count_rpmb.o count_sector.o monitor.o nitrogen8m.o slot.o
endif

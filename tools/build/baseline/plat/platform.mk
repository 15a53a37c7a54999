# SPDX-License-Identifier: BSD-3-Clause
#
# Upstream's i.MX8MQ platform as it is, with every controller open to Linux.

include plat/imx/imx8m/imx8mq/platform.mk

$(eval $(call add_define,PLAT_imx8mq))

# Upstream's SiP service does not build for this SoC, and Linux does without.
BL31_SOURCES := $(filter-out plat/imx/common/imx_sip_%.c,${BL31_SOURCES})

BL31_SOURCES += ${PLAT_DIR}baseline_ethernet.c

# Upstream's BL31 has outgrown its 64 KiB of OCRAM by one page, which this saves.
USE_COHERENT_MEM := 0

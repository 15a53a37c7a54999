#
# Copyright (c) 2026, The CNA authors. All rights reserved.
#
# SPDX-License-Identifier: BSD-3-Clause
#
# NXP's i.MX8M Plus EVK. The console is UART2.

MX8_SOC			:=	imx8mp
MX8_CONSOLE		:=	0x30890000

include plat/cna/common/common.mk

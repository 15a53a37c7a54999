#
# Copyright (c) 2026, The CNA authors. All rights reserved.
#
# SPDX-License-Identifier: BSD-3-Clause
#
# What every i.MX8M platform shares. Its platform.mk first sets
#
# MX8_SOC	 TF-A's name for the SoC
# MX8_CONSOLE	 the UART's address
# MX8_OFFERS_DEVICES  only if it has the functions for linux.devices
#
# and ../Makefile gives
#
# CNA_ROOT	 the folder that holds services/ and apps/
# CNA_SERVICE	 the folder under apps/ to link in, or else
# CNA_SANDBOXED	 the folder that holds a sandboxed service's image and layout
# CNA_SERVICE_KIND, CNA_SECURE_MIB and CNA_QUEUE_KIB, which become macros
# CNA_MBEDTLS	 Mbed TLS's tree
# CNA_MEMCPY	 Arm's memcpy.S, in a version that uses no SIMD register

MX8_DIR			:=	$(dir $(lastword ${MAKEFILE_LIST}))

include ${MX8_DIR}compat/compat.mk
include drivers/arm/gic/v3/gicv3.mk
include lib/xlat_tables_v2/xlat_tables.mk
include ${CNA_ROOT}/services/services.mk

PLAT_INCLUDES		:=	-I${PLAT_DIR}include			\
				-I${MX8_DIR}include			\
				-Iinclude/lib/libfdt			\
				-Iplat/imx/common/include		\
				-Iplat/imx/imx8m/include		\
				-Iplat/imx/imx8m/${MX8_SOC}/include	\
				-I$(dir ${CNA_MEMCPY})			\
				${CNA_CORE_INCLUDES}

BL31_SOURCES		+=	drivers/arm/tzc/tzc380.c		\
				drivers/delay_timer/delay_timer.c	\
				drivers/delay_timer/generic_delay_timer.c \
				lib/cpus/aarch64/cortex_a53.S		\
				lib/libfdt/fdt.c			\
				lib/libfdt/fdt_ro.c			\
				plat/common/plat_gicv3.c		\
				plat/common/plat_psci_common.c		\
				plat/imx/common/imx8_helpers.S		\
				plat/imx/common/imx_sip_handler.c	\
				plat/imx/common/imx_uart_console.S	\
				plat/imx/common/plat_imx8_gic.c		\
				plat/imx/imx8m/gpc_common.c		\
				plat/imx/imx8m/imx8m_caam.c		\
				plat/imx/imx8m/imx8m_psci_common.c	\
				plat/imx/imx8m/${MX8_SOC}/gpc.c		\
				plat/imx/imx8m/imx_aipstz.c		\
				${GICV3_SOURCES}			\
				${XLAT_TABLES_LIB_SRCS}			\
				$(sort $(wildcard ${MX8_DIR}*.[cS]))	\
				$(sort $(wildcard ${PLAT_DIR}*.[cS]))	\
				${CNA_MANIFEST_SOURCES}			\
				${CNA_CORE_SOURCES}

ifdef MX8_OFFERS_DEVICES
PLAT_INCLUDES		+=	-Idrivers
BL31_SOURCES		+=	drivers/scmi-msg/base.c			\
				drivers/scmi-msg/entry.c		\
				drivers/scmi-msg/reset_domain.c
else
BL31_SOURCES		+=	${MX8_DIR}compat/no_devices.c
endif

ifdef CNA_SANDBOXED
include ${MX8_DIR}secrets/secrets.mk
BL31_SOURCES		+=	${CNA_SANDBOX_SOURCES}			\
				$(wildcard ${MX8_DIR}sandbox/*.[cS])
PLAT_INCLUDES		+=	-I${CNA_SANDBOXED}
BL31_CPPFLAGS		+=	-DCNA_SERVICE_IMAGE='"${CNA_SANDBOXED}/service.bin"'
else
BL31_SOURCES		+=	${CNA_LINKED_SOURCES}			\
				$(wildcard ${CNA_ROOT}/apps/${CNA_SERVICE}/*.c)
endif

# DRAM has the room that OCRAM lacks, and every frame passes through here.
BL31_CFLAGS		+=	-O2 -mno-outline-atomics
# Lets the linker inline the parser and the drivers into the loops over frames.
BL31_CFLAGS		+=	--param=max-inline-insns-auto=120
BL31_CPPFLAGS		+=	-DCNA_UNCACHED='__attribute__((section(TFA_SECTION_DOT "tzfw_coherent_mem")))'
OVERRIDE_LIBC		:=	1
include lib/libc/libc_asm.mk

# The port is a few instructions a function, in files apart from the core's.
# TF-A chooses its linker before it reads this file.
ifneq (${ENABLE_LTO},1)
$(error ${PLAT} needs ENABLE_LTO=1 on the command line)
endif
TF_LDFLAGS		+=	-flto-partition=one

# Tools need the manifest's slot, whatever the linker finds unused.
TF_LDFLAGS		+=	-Wl,--undefined=cna_manifest

# mx8_linux_copy.S takes its own aborts.
TF_LDFLAGS		+=	-Wl,--wrap=report_unhandled_exception

# These read only frames, with the MMU on and alignment checks off.
%/cna_headers.o %/t_packet.o %/t_rx_classify.o %/t_tx_filter.o: \
	TF_CFLAGS += -mno-strict-align

HANDLE_EA_EL3_FIRST_NS	:=	1
RESET_TO_BL31		:=	1
USE_COHERENT_MEM	:=	1
SEPARATE_CODE_AND_RODATA :=	1
WARMBOOT_ENABLE_DCACHE_EARLY :=	1

# As upstream's imx8mq and imx8mp.
A53_DISABLE_NON_TEMPORAL_HINT := 0
ERRATA_A53_835769	:=	1
ERRATA_A53_843419	:=	1
ERRATA_A53_855873	:=	1

$(eval $(call add_define,PLAT_${MX8_SOC}))
$(eval $(call add_defines,CNA_SERVICE_KIND CNA_SECURE_MIB CNA_QUEUE_KIB))
$(eval $(call add_define_val,MX8_CONSOLE,${MX8_CONSOLE}))
$(eval $(call add_define_val,IMX_DRAM_RETENTION,0))

ifneq (${SPD},none)
$(error ${PLAT} has no memory for a BL32)
endif

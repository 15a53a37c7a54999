#
# Copyright (c) 2026, The CNA authors. All rights reserved.
#
# SPDX-License-Identifier: BSD-3-Clause
#
# The device's secrets. CNA_MBEDTLS holds Mbed TLS's include/ and library/.

BL31_SOURCES		+=	${PLAT_DIR}secrets/n8m_hmac.c		\
				${PLAT_DIR}secrets/n8m_secrets.c	\
				${CNA_MBEDTLS}/library/md.c		\
				${CNA_MBEDTLS}/library/platform_util.c	\
				${CNA_MBEDTLS}/library/sha256.c

BL31_CPPFLAGS		+=	-DN8M_SECRETS -I${PLAT_DIR}secrets	\
				-isystem ${CNA_MBEDTLS}/include		\
				-DMBEDTLS_CONFIG_FILE='<n8m_mbedtls_config.h>'

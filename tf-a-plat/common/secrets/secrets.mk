#
# Copyright (c) 2026, The CNA authors. All rights reserved.
#
# SPDX-License-Identifier: BSD-3-Clause
#
# The device's secrets. CNA_MBEDTLS holds Mbed TLS's include/ and library/.

BL31_SOURCES		+=	${MX8_DIR}secrets/mx8_caam.c		\
				${MX8_DIR}secrets/mx8_hmac.c		\
				${MX8_DIR}secrets/mx8_secrets.c	\
				${CNA_MBEDTLS}/library/md.c		\
				${CNA_MBEDTLS}/library/platform_util.c	\
				${CNA_MBEDTLS}/library/sha256.c

BL31_CPPFLAGS		+=	-I${MX8_DIR}secrets			\
				-isystem ${CNA_MBEDTLS}/include		\
				-DMBEDTLS_CONFIG_FILE='<mx8_mbedtls_config.h>'

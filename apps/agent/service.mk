# SPDX-License-Identifier: BSD-3-Clause

LWIP_SOURCES := $(patsubst %,$(LWIP_DIR)/src/%.c,netif/ethernet \
	$(addprefix core/,def dns inet_chksum init ip mem memp netif pbuf tcp tcp_in \
		tcp_out timeouts udp) \
	$(addprefix core/ipv4/,dhcp etharp icmp ip4 ip4_addr))

# tls_heap.c takes the place of platform.c.
MBEDTLS_SOURCES := $(patsubst %,$(MBEDTLS_DIR)/library/%.c, \
	asn1parse asn1write base64 bignum bignum_core chacha20 chachapoly cipher \
	cipher_wrap constant_time ecdh ecdsa ecp ecp_curves hmac_drbg md \
	memory_buffer_alloc oid pem pk pk_ecc pk_wrap pkparse pkwrite platform_util \
	poly1305 psa_crypto psa_crypto_aead psa_crypto_cipher psa_crypto_client \
	psa_crypto_driver_wrappers_no_static psa_crypto_ecp psa_crypto_hash \
	psa_crypto_mac psa_crypto_rsa psa_crypto_slot_management psa_util rsa \
	rsa_alt_helpers sha256 sha512 ssl_ciphersuites ssl_msg ssl_tls \
	ssl_tls12_server ssl_tls13_generic ssl_tls13_keys ssl_tls13_server x509 \
	x509_create x509_crt x509write x509write_crt x509write_csr)

SERVICE_SOURCES += $(sort $(wildcard $(SERVICE_DIR)/*/*.c)) $(LWIP_SOURCES) $(MBEDTLS_SOURCES)
SERVICE_CFLAGS += -I$(SERVICE_DIR)/port -isystem $(LWIP_DIR)/src/include \
	-isystem $(MBEDTLS_DIR)/include -DMBEDTLS_CONFIG_FILE='"tls_options.h"' \
	-fno-strict-aliasing
# Or each unaligned word that a cipher loads is a call to memcpy().
SERVICE_CFLAGS += -fbuiltin
SERVICE_STACK_KIB := 64

# Make does not see the options that a system header includes.
$(patsubst %,out/%.o,$(SERVICE_SOURCES)): $(wildcard $(SERVICE_DIR)/port/*.h \
	$(SERVICE_DIR)/port/*/*.h)
.DEFAULT_GOAL :=

out/$(MBEDTLS_DIR)/%.o: FLAGS += -Wno-unused-parameter

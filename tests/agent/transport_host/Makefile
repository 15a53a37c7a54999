# SPDX-License-Identifier: BSD-3-Clause
#
# The agent as a program for this host, in the tree that transport_rig.py lays out.

SERVICE_DIR := service
LWIP_DIR := lwip
MBEDTLS_DIR := mbedtls
SERVICE_SOURCES := $(wildcard host/*.c) fake_update/fake_update.c base/cna_manifest.c \
	sdk/policy_check.c $(wildcard $(SERVICE_DIR)/*.c)

include $(SERVICE_DIR)/service.mk

OBJECTS := $(SERVICE_SOURCES:%=out/%.o)
FLAGS := -std=gnu11 -O1 -g1 -Wall -Wextra -ffunction-sections \
	-DCNA_VERSION='"host"' -Iinterface -Isdk/include -Ifake_update -I$(SERVICE_DIR) \
	$(SERVICE_CFLAGS)
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

out/host/%.o: FLAGS += -I. -Ihost -Isdk

# Mbed TLS keeps everything in one array, where ASan would see nothing.
out/$(MBEDTLS_DIR)/%.o: SANITIZE :=
# lwIP leaves unaligned words to the CPU, and shifts into the sign bit.
out/$(LWIP_DIR)/%.o: SANITIZE := -fsanitize=address

all: out/agent out/store

out/agent: $(filter-out out/host/store_probe.c.o,$(OBJECTS))
out/store: $(filter-out out/$(SERVICE_DIR)/agent.c.o,$(OBJECTS))
out/agent out/store:
	$(CC) $(SANITIZE) -Wl,--gc-sections $^ -lfdt -lcrypto -o $@

$(OBJECTS): out/%.o: % host/Makefile $(SERVICE_DIR)/service.mk
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(SANITIZE) -MMD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)

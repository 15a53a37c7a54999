# SPDX-License-Identifier: BSD-3-Clause
#
# Builds a sandboxed service, in the tree that tf-a-plat/Makefile lays out.
# docs/guide/writing-a-service.md describes service.mk.

SERVICE_DIR := service
LWIP_DIR := lwip
MBEDTLS_DIR := mbedtls
SERVICE_SOURCES := $(sort $(wildcard $(SERVICE_DIR)/*.[cS]))
SERVICE_CFLAGS :=
SERVICE_STACK_KIB := 32

-include $(SERVICE_DIR)/service.mk

CC := $(CROSS_COMPILE)gcc
CPU := -mcpu=cortex-a53 -mfix-cortex-a53-835769 -mfix-cortex-a53-843419
FLAGS := -std=gnu11 -O2 -g -Wall -Wextra -Werror=implicit-function-declaration \
	-ffreestanding -nostdinc -fno-pie -fstack-protector-strong -fno-common \
	-fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections \
	$(CPU) -mgeneral-regs-only -mno-outline-atomics \
	-DCNA_VERSION='"$(CNA_VERSION)"' -Igenerated -Iinterface -Isdk/include \
	-Isdk/include/libc -isystem tf-a/include/lib/libc -isystem tf-a/include/lib/libc/aarch64

LIBC := memchr memcmp memmove memrchr memset snprintf strchr strcmp strlcat \
	strlcpy strlen strncmp strnlen strrchr strtok strtol strtoll strtoul strtoull
LIBRARY_SOURCES := $(filter-out sdk/calls.c,$(wildcard sdk/*.c)) \
	echo/echo.c echo/echo_packet.c base/cna_manifest.c newlib/memcpy.S \
	$(LIBC:%=tf-a/lib/libc/%.c) tf-a/lib/libfdt/fdt.c tf-a/lib/libfdt/fdt_ro.c

objects = $(patsubst %,out/%.o,$(sort $(1)))
SERVICE_OBJECTS := $(call objects,$(SERVICE_SOURCES))
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
ENTRY_OBJECTS := $(call objects,sdk/start.S sdk/calls.c)
OBJECTS := $(ENTRY_OBJECTS) $(SERVICE_OBJECTS) $(LIBRARY_OBJECTS)

.DELETE_ON_ERROR:
.SUFFIXES:
.DEFAULT_GOAL := service
.PHONY: service

Q := $(if $(filter 1,$(V)),,@)
show = $(if $(Q),@printf '  %-7s %s\n' $(1) $(2))

service: out/cna_service_layout.h
	@:

# The sizes that BL31 maps. BL31 also depends on the image through this file.
out/cna_service_layout.h: out/service.elf out/service.bin
	$(Q)$(CROSS_COMPILE)nm --extern-only $< >out/symbols
	$(Q)sed -n 's/^0*\(..*\) A \(CNA_SERVICE_[A-Z_]*_SIZE\)$$/#define \2 0x\1U/p' \
		out/symbols >$@

out/service.bin: out/service.elf
	$(Q)$(CROSS_COMPILE)objcopy -O binary $< $@

out/service.elf: out/service.ld $(OBJECTS) out/sdk.a
	$(call show,LD,$@)
	$(Q)$(CC) -nostdlib -static -no-pie $(CPU) -T $< -o $@ \
		-Wl,--gc-sections,--build-id=none,-z,max-page-size=4096 \
		$(ENTRY_OBJECTS) $(SERVICE_OBJECTS) out/sdk.a -lgcc

# An archive, so that a service may bring its own version of any function.
out/sdk.a: $(LIBRARY_OBJECTS)
	$(Q)rm -f $@
	$(Q)$(CROSS_COMPILE)ar rcD $@ $^

out/service.ld: sdk/service.ld.S interface/cna/sandbox_abi.h $(filter-out %.d,$(MAKEFILE_LIST))
	@mkdir -p $(@D)
	$(Q)$(CC) -E -P -Iinterface -DSTACK_KIB=$(SERVICE_STACK_KIB) $< -o $@

$(SERVICE_OBJECTS): FLAGS += -I$(SERVICE_DIR) $(SERVICE_CFLAGS)
$(LIBRARY_OBJECTS): FLAGS += -Iecho -isystem tf-a/include/lib/libfdt

$(OBJECTS): out/%.o: % $(MAKEFILE_LIST)
	@mkdir -p $(@D)
	$(call show,CC,$<)
	$(Q)$(CC) $(FLAGS) -MD -MP -c $< -o $@

-include $(OBJECTS:.o=.d)

#
# Copyright (c) 2026, The CNA authors. All rights reserved.
#
# SPDX-License-Identifier: BSD-3-Clause
#
# Builds BL31 with make, a shell and a cross compiler. `make help` has the rest.

.DEFAULT_GOAL := all
.SUFFIXES:
MAKEFLAGS += --no-print-directory

O		?= $(CURDIR)/../build/tf-a-plat
SOURCES		?= $(CURDIR)/../build/sources
TFA_SRC		?= $(call path,SOURCES)/tf-a
NEWLIB_SRC	?= $(call path,SOURCES)/newlib
MBEDTLS_SRC	?= $(call path,SOURCES)/mbedtls
LWIP_SRC	?= $(call path,SOURCES)/lwip
# Not TFA_SRC: a service must not change with the tree under the monitor.
LIBC_SRC	?= $(call path,SOURCES)/tf-a
CROSS_COMPILE	?= aarch64-linux-gnu-
PLAT		?= nitrogen8m
SERVICE		?= echo
SECURE_MIB	?= $(if $(sandboxed),8,4)
QUEUE_KIB	?= 1024
MANIFEST	?=
CONFIG_H	?=
V		?= 0

define HELP
make -C tf-a-plat [VARIABLE=value ...] writes bl31.bin and bl31.elf.

  O=folder         Where they go (build/tf-a-plat in the checkout)
  SOURCES=folder   What `make sources` unpacked (build/sources in the checkout)
  SERVICE=name     echo (the default), agent, or the path of a service's folder
  PLAT=name        $(platforms) (nitrogen8m)
  MANIFEST=file    The configuration: a .dtb from `cna manifest create`, or a .dts
                   like example.dts. Needs dtc. Without one the image halts at boot
  SECURE_MIB=n     The secure memory (4 with echo, otherwise 8)
  QUEUE_KIB=n      The trusted queue (1024)
  CROSS_COMPILE=p  The toolchain's prefix (aarch64-linux-gnu-)
  CONFIG_H=file    For a service that includes cna_config.h: `cna config header`
  V=1              Show each command

Each of these takes the place of one tree in SOURCES:

  TFA_SRC          tf-a: TF-A 2.8 or 2.12
  NEWLIB_SRC       newlib: newlib 3.3, for its memcpy
  MBEDTLS_SRC      mbedtls: Mbed TLS 3.6, for any service but echo
  LIBC_SRC         tf-a: the TF-A whose C library any service but echo links
  LWIP_SRC         lwip: lwIP 2.2, for a service that uses it

A relative path starts where you ran make. Other targets: clean, help.
endef

# `make -C` leaves the caller's folder in PWD. A user's text is never expanded.
from_caller = $(if $(filter ~/%,$(firstword $(1))),$(HOME)$(subst ^~/,/,^$(1)),$\
	$(if $(filter-out /%,$(firstword $(1))),$(caller)/)$(1))
caller = $(or $(value PWD),$(error PWD is not set, so every path must start with /))
path = $(if $(filter file,$(origin $(1))),$($(1)),$(call from_caller,$(value $(1))))

platforms := $(sort $(patsubst %/platform.mk,%,$(wildcard */platform.mk)))
version := $(shell sed -n 's/^__version__ = "\(.*\)"/\1/p' ../tools/cna/__init__.py)
sandboxed := $(filter-out -echo,-$(value SERVICE))

# The scripts read these, so that the shell never parses a path.
PATHS := O TFA_SRC NEWLIB_SRC MBEDTLS_SRC LWIP_SRC LIBC_SRC MANIFEST CONFIG_H
WORDS := PLAT SECURE_MIB QUEUE_KIB CROSS_COMPILE
$(foreach name,$(PATHS),$(eval export BUILD_$(name) := $$(call path,$(name))))
$(foreach name,$(WORDS),$(eval export BUILD_$(name) := $$($(name))))
export BUILD_SERVICE := $(if $(findstring /,$(value SERVICE)),$\
	$(call path,SERVICE),$(value SERVICE))
export BUILD_SERVICE_FOLDER := $(if $(findstring /,$(BUILD_SERVICE)),,$\
	$(CURDIR)/../apps/)$(BUILD_SERVICE)
export BUILD_PLATFORMS := $(platforms)
export BUILD_VERSION := $(version)

# A tree or header that the service does not name would go unread.
named = $(shell grep -Rqs $(1) $(call quoted,$(BUILD_SERVICE_FOLDER)$(2)) && echo $(3))
quoted = '$(subst ','\'',$(1))'
service_variables = MBEDTLS_SRC LIBC_SRC $(call named,LWIP_DIR,/service.mk,LWIP_SRC) \
	$(call named,cna_config.h,,CONFIG_H)
TAKEN = $(call for_goals,all bl31 service clean,O) \
	$(call for_goals,all bl31,MANIFEST) \
	$(call for_goals,all bl31 service,SOURCES SERVICE TFA_SRC NEWLIB_SRC $(WORDS) V \
		$(if $(sandboxed),$(service_variables)))
include scripts/refuse.mk

# Nothing else may steer the builds below, or two users' images would differ.
MAKEOVERRIDES :=
unexport $(PATHS) $(WORDS) SOURCES SERVICE CC CPP AS LD AR OC OD CFLAGS CPPFLAGS \
	ASFLAGS LDFLAGS LDLIBS DEBUG BUILD_BASE

# The options for a make in one of the trees of scripts/lay-out.sh.
in_tree = CROSS_COMPILE="$$BUILD_CROSS_COMPILE" V=$(V) -C "$$BUILD_O/cna-work/$(1)"
# The compiler records PWD in the debugging information, and this one names no place.
ANYWHERE := PWD=/proc/self/cwd

# What the manifest's slot tells tools about the service: tools/cna/config/slot.py.
is_agent = $(shell [ $(call quoted,$(BUILD_SERVICE_FOLDER)) -ef ../apps/agent ] && echo y)
service_kind := $(if $(sandboxed),$(if $(is_agent),1,2),0)
export BUILD_SERVICE_KIND := $(service_kind)

# TF-A rebuilds nothing when a variable changes, so each choice has its own objects.
variant = build/$(PLAT)-$(SECURE_MIB)-$(QUEUE_KIB)
# Left alone, TF-A would stamp each build with the time and a git revision.
TFA_VARIABLES = PLAT=$(PLAT) BUILD_PLAT=$(variant) ENABLE_LTO=1 \
	BUILD_STRING=cna-$(version) BUILD_MESSAGE_TIMESTAMP='"reproducibly"' \
	CNA_ROOT=cna CNA_MEMCPY=cna/newlib/memcpy.S \
	CNA_SECURE_MIB=$(SECURE_MIB) CNA_QUEUE_KIB=$(QUEUE_KIB) \
	CNA_SERVICE_KIND=$(service_kind) \
	$(if $(sandboxed),CNA_SANDBOXED=cna/service CNA_MBEDTLS=cna/mbedtls,CNA_SERVICE=echo)
TOO_LARGE := BL31 image has exceeded its limit|region .RAM. overflowed

.PHONY: all bl31 monitor service trees no-image clean help

all: bl31

bl31: monitor
	@sh scripts/finish.sh $(variant)

monitor: no-image service
	@errors=$$BUILD_O/cna-work/errors; \
	$(ANYWHERE) $(MAKE) $(call in_tree,bl31) $(TFA_VARIABLES) bl31 2>"$$errors"; \
	status=$$?; \
	cat "$$errors" >&2; \
	if grep -Eq '$(TOO_LARGE)' "$$errors"; then \
		echo "error: the monitor and its service do not fit in" \
			"SECURE_MIB=$(SECURE_MIB). Double it." >&2; \
	fi; \
	exit $$status

service: trees
ifneq ($(sandboxed),)
	@$(ANYWHERE) $(MAKE) $(call in_tree,service) -f sdk/Makefile CNA_VERSION=$(version)
endif

# Also in a dry run, which needs the trees to show their commands.
trees: | $(if $(filter-out service trees,$(or $(MAKECMDGOALS),all)),no-image)
	+@sh scripts/check.sh && sh scripts/lay-out.sh

# A failed build must not leave an older image where it could be flashed.
no-image:
	@rm -f "$${BUILD_O:?O is empty}/bl31.bin" "$$BUILD_O/bl31.elf" "$$BUILD_O/bl31.map" \
		"$$BUILD_O/service.elf"

clean: no-image
	@rm -rf "$$BUILD_O/cna-work"

help:
	@:$(info $(HELP))

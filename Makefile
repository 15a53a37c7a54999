# SPDX-License-Identifier: BSD-3-Clause
# `make help` lists the targets. Each area's are in mk/AREA.mk.

.DEFAULT_GOAL := help
.DELETE_ON_ERROR:
.SUFFIXES:
MAKEFLAGS += --no-print-directory

CONFIG = cna.toml
SERVICE = echo
# Recipes read these as "$$CNA_CONFIG", so any file name stays a file name.
unexport CONFIG SERVICE
export CNA_CONFIG := $(value CONFIG)
export CNA_SERVICE := $(value SERVICE)
# Source trees to build on in place of Debian's: tools/build/supplied.py.
export CNA_TFA_SRC := $(or $(value TFA_SRC),$(value CNA_TFA_SRC))
export CNA_LINUX_SRC := $(or $(value LINUX_SRC),$(value CNA_LINUX_SRC))
export CNA_UBOOT_SRC := $(or $(value UBOOT_SRC),$(value CNA_UBOOT_SRC))
unexport TFA_SRC LINUX_SRC UBOOT_SRC
# The kernel's series: tools/build/kernels.py.
LINUX =
export CNA_LINUX := $(or $(value LINUX),$(value CNA_LINUX))
unexport LINUX
# Only the command line sets this one.
unexport OUTPUT
export CNA_OUTPUT := $(if $(filter command,$(origin OUTPUT)),$(value OUTPUT))
output_option = $${CNA_OUTPUT:+"--output=$$CNA_OUTPUT"}

CNA_CACHE ?= $(HOME)/.cache/cna
override CNA_CACHE := $(abspath $(patsubst ~/%,$(HOME)/%,$(CNA_CACHE)))
ifneq ($(words $(CNA_CACHE)),1)
$(error Linux cannot be built under a path with spaces. Set CNA_CACHE to another)
endif
export CNA_CACHE
export PYTHONPATH := $(CURDIR)/tools

VENV := $(shell tools/setup/venv.sh path "$(CNA_CACHE)" requirements.txt)
PYTHON := $(VENV)/bin/python
JOBS := $(shell nproc)

# The fragments add their targets to these stages of `make test`.
# Tests that take seconds:
TEST_HOST :=
# Long upstream builds:
PREBUILD :=
# Slower checks that need no board:
TEST_CHECKS :=
# Whatever boots the emulated board:
TEST_BOARD :=

include $(sort $(wildcard mk/*.mk))

.PHONY: setup test test-host prebuild clean clean-cache

setup: ## Install the missing Debian and Python packages
	@tools/setup/packages.sh
	@tools/setup/venv.sh install "$(CNA_CACHE)" requirements.txt

test: setup ## Run all but the long checks
	@$(MAKE) test-host
	@$(MAKE) -j$(JOBS) prebuild
	@$(MAKE) -j$(JOBS) --output-sync=target $(TEST_CHECKS)
	@$(MAKE) -j1 $(TEST_BOARD)
	@echo "All checks passed."

test-host: $(TEST_HOST) ## Run the tests that take seconds

prebuild: $(PREBUILD) ## Build the upstream projects into the cache

clean: ## Delete the outputs, but not the cache or an edited driver
	if [ -d build ]; then \
		find build -mindepth 1 -maxdepth 1 ! -name linux-patch -exec rm -r {} +; \
	fi

clean-cache: ## Delete the cached downloads and builds
	rm -rf "$(CNA_CACHE)/v1" "$(CNA_CACHE)/sources"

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

# The fragments add their targets to these lists. Two stages may run at once.
# Long upstream builds:
PREBUILD :=
# `make test`: tests that take seconds,
TEST_HOST :=
# slower checks that need no board,
TEST_CHECKS :=
# those that only compute, and so can use the time in which others wait,
TEST_IDLE :=
# and whatever boots the emulated board.
TEST_BOARD :=
# `make test-long`: its further builds, and its parts.
PREBUILD_LONG :=
TEST_LONG :=

include $(sort $(wildcard mk/*.mk))

.PHONY: setup test test-long test-host prebuild prebuild-long clean clean-cache

setup: ## Install the missing Debian and Python packages
	@tools/setup/packages.sh
	@tools/setup/venv.sh install "$(CNA_CACHE)" requirements.txt

# A folder of tests/ that uses the marker `long` has a part, test-long-FOLDER.
MARKED := $(shell grep -rl --include='*.py' 'mark\.long\b' tests | cut -d/ -f2)
MARKED_PARTS := $(addprefix test-long-,$(sort $(MARKED)))
.PHONY: $(MARKED_PARTS)

$(MARKED_PARTS): test-long-%: setup
	$(PYTHON) -m pytest -m long tests/$* $(ARGS)

# These start first, so that the cores run out of work together.
SLOWEST := test-firmware-updates test-updates test-fleet conformance test-agent \
	controls test-power-cuts \
	test-firmware-cuts test-firmware-cuts-both
slowest_first = $(filter $(1),$(SLOWEST)) $(filter-out $(SLOWEST),$(1))
STAGES = $(PYTHON) -m checks.stages --logs=build/stages

test: setup ## Run the host tests, linters, proofs and the main board suites
	@PYTEST_ADDOPTS="-m 'not long' --durations=10" $(STAGES) prebuild \
		--beside $(TEST_HOST) $(TEST_CHECKS) --idle $(TEST_IDLE) \
		--after $(call slowest_first,$(TEST_BOARD))

test-long: setup ## Run every suite that `make test` leaves out
	@$(STAGES) prebuild-long \
		--after $(call slowest_first,$(TEST_LONG) $(MARKED_PARTS))

test-host: $(TEST_HOST) ## Run the tests that take seconds

prebuild: setup ## Build the upstream projects into the cache
	@$(MAKE) -j$(JOBS) $(PREBUILD)

prebuild-long: setup
	@$(MAKE) -j$(JOBS) $(PREBUILD) $(PREBUILD_LONG)

clean: ## Delete the outputs, but not the cache or an edited driver
	if [ -d build ]; then \
		find build -mindepth 1 -maxdepth 1 ! -name linux-patch -exec rm -r {} +; \
	fi

clean-cache: ## Delete the cached downloads and builds
	rm -rf "$(CNA_CACHE)/v1" "$(CNA_CACHE)/sources"

# Last, as it needs every target.
include tf-a-plat/scripts/refuse.mk
$(foreach name,$(filter $(tolerated),$(given)),\
	$(if $(filter $(name),$(obeyed)),,$(warning $(name) has no effect on the firmware)))

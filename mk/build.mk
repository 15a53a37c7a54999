# SPDX-License-Identifier: BSD-3-Clause

.PHONY: firmware sources check-config linux other-linux linux-patch-tree refresh-patch \
	test-linux test-tools test-firmware

# Only the command line counts: other firmware builds leave PLAT in shells.
unexport PLAT
export CNA_PLAT := $(if $(filter command,$(origin PLAT)),$(value PLAT))
ifneq ($(and $(filter-out nitrogen8m,$(CNA_PLAT)),$(filter-out firmware,$(MAKECMDGOALS))),)
$(error Only `make firmware` takes PLAT. The lab and the images are the Nitrogen8M's)
endif

firmware: setup ## Write build/nitrogen8m/bl31.bin [CONFIG= SERVICE= PLAT= TFA_SRC=]
	@$(PYTHON) -m build firmware --plat="$$CNA_PLAT" \
		--config="$$CNA_CONFIG" --service="$$CNA_SERVICE"

sources: setup ## Unpack what `make -C tf-a-plat` builds on [OUTPUT=folder]
	@$(PYTHON) -m build sources $(output_option)

check-config: setup ## Validate the configuration and show it [CONFIG=file]
	@$(PYTHON) -m cna config check -- "$$CNA_CONFIG"

linux: setup ## Build the lab's kernel and both fec.ko [LINUX=6.12 LINUX_SRC=dir]
	@$(PYTHON) -m build linux

# `make test-long` gives this kernel the core of the conformance suite.
OTHER_LINUX := $(if $(CNA_LINUX)$(CNA_LINUX_SRC),,CNA_LINUX=6.12)

other-linux: setup
	@$(OTHER_LINUX) $(PYTHON) -m build linux

linux-patch-tree: setup ## Lay out the patched driver in build/linux-patch [LINUX=6.12]
	@$(PYTHON) -m build linux-patch-tree

refresh-patch: setup ## Rewrite the driver patches from build/linux-patch
	@$(PYTHON) -m build refresh-patch

test-linux: setup ## Test the driver patches, and building on a user's kernel tree
	$(PYTHON) -m pytest -q tests/linux

test-tools: setup ## Test the Python tools and the build's recipes [ARGS=]
	$(PYTHON) -m pytest -q tests/tools $(ARGS)

test-firmware: setup ## Test the firmware's build, and its manifest [ARGS=]
	$(PYTHON) -m pytest -q tests/firmware $(ARGS)

TEST_HOST += test-tools
PREBUILD += linux
PREBUILD_LONG += other-linux
TEST_CHECKS += test-linux
TEST_BOARD += test-firmware

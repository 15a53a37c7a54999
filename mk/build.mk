# SPDX-License-Identifier: BSD-3-Clause

.PHONY: firmware check-config linux linux-patch-tree refresh-patch \
	test-tools test-firmware

firmware: setup ## Write build/nitrogen8m/bl31.bin [CONFIG=file SERVICE=name|folder]
	@$(PYTHON) -m lab.upstream firmware \
		--config="$$CNA_CONFIG" --service="$$CNA_SERVICE"

check-config: setup ## Validate the configuration and show it [CONFIG=file]
	@$(PYTHON) -m cna config check -- "$$CNA_CONFIG"

linux: setup ## Build the lab's kernel and both fec.ko
	@$(PYTHON) -m lab.upstream linux

linux-patch-tree: setup ## Lay out the patched driver in build/linux-patch
	@$(PYTHON) -m lab.upstream linux-patch-tree

refresh-patch: setup ## Rewrite linux-fec-smc.patch from build/linux-patch
	@$(PYTHON) -m lab.upstream refresh-patch

test-tools: setup ## Test the Python tools and the build's recipes
	$(PYTHON) -m pytest -q tests/tools

test-firmware: setup ## Test the firmware's build, at the configuration's limits
	$(PYTHON) -m pytest -q tests/firmware

TEST_HOST += test-tools
PREBUILD += linux
TEST_CHECKS += test-firmware

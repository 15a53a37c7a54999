# SPDX-License-Identifier: BSD-3-Clause
# The real SPL on the emulated board, and the firmware updates that need it.

.PHONY: lab-spl
PREBUILD += lab-spl

# After U-Boot proper, whose build folder and tools it shares.
lab-spl: u-boot
	@$(PYTHON) -m build.lab_spl

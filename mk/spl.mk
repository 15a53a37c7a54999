# SPDX-License-Identifier: BSD-3-Clause
# The real SPL on the emulated board, and the firmware updates that need it.

.PHONY: demo-firmware test-spl lab-spl
PREBUILD += lab-spl
TEST_BOARD += demo-firmware test-spl

demo-firmware: setup ## Replace the firmware under a hostile Linux, emulated [OUTPUT=folder]
	@exec $(PYTHON) -m lab.demo_firmware $(output_option)

test-spl: setup ## Test the real SPL on the emulated board (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/spl $(ARGS)

# After U-Boot proper, whose build folder and tools it shares.
lab-spl: u-boot
	@$(PYTHON) -m build.lab_spl

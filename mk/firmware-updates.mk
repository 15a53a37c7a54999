# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-firmware-updates
TEST_BOARD += test-firmware-updates

test-firmware-updates: setup ## Test updates of the firmware (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/firmware_updates $(ARGS)

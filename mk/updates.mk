# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-updates
TEST_BOARD += test-updates

test-updates: setup ## Test verified boot and updates (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/updates $(ARGS)

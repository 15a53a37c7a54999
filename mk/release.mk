# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-release

test-release: setup ## Test that what worked with the last release still does [ARGS=]
	$(PYTHON) -m pytest tests/release $(ARGS)

TEST_BOARD += test-release

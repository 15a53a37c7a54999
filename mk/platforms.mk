# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-platforms

test-platforms: setup ## Test on TF-A 2.8, and the i.MX8M Plus on stock QEMU [ARGS=]
	$(PYTHON) -m pytest tests/platforms $(ARGS)

TEST_LONG += test-platforms

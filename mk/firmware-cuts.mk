# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-firmware-cuts
TEST_LONG += test-firmware-cuts

test-firmware-cuts: setup ## Cut the power at every write of a firmware's update [ARGS=]
	$(PYTHON) -m pytest -s tests/firmware_updates/test_firmware_cuts.py --every-write $(ARGS)

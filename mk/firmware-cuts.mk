# SPDX-License-Identifier: BSD-3-Clause
# In two parts, which `make test-long` can run side by side.

.PHONY: test-firmware-cuts test-firmware-cuts-both
TEST_LONG += test-firmware-cuts test-firmware-cuts-both

FIRMWARE_CUTS = $(PYTHON) -m pytest -s tests/firmware_updates/test_firmware_cuts.py --every-write

test-firmware-cuts: setup ## Cut the power at every write of a firmware's update
	$(FIRMWARE_CUTS) -k 'not both'

test-firmware-cuts-both: setup ## The same, with a Linux in the same update
	$(FIRMWARE_CUTS) -k both

# SPDX-License-Identifier: BSD-3-Clause

.PHONY: demo-recover test-updates test-power-cuts
TEST_BOARD += demo-recover test-updates
TEST_LONG += test-power-cuts

demo-recover: setup ## Replace a hostile Linux over the network, emulated [OUTPUT=folder]
	@exec $(PYTHON) -m lab.demo_recover $(output_option)

test-updates: setup ## Test verified boot and updates (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/updates $(ARGS)

test-power-cuts: setup ## Cut the power at every write of an update
	$(PYTHON) -m pytest -s tests/updates/test_power_cuts.py -m 'not long' --every-write

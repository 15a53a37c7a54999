# SPDX-License-Identifier: BSD-3-Clause

.PHONY: demo-factory
TEST_BOARD += demo-factory

demo-factory: setup ## Enrol and manage three boards of one image, emulated [OUTPUT=folder]
	@exec $(PYTHON) -m lab.demo_factory $(output_option)

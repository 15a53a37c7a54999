# SPDX-License-Identifier: BSD-3-Clause

.PHONY: controls controls-apply controls-sample

controls: setup ## Take each guard out, and see its test fail (ARGS=--help)
	@$(PYTHON) tests/controls/run.py $(ARGS)

controls-apply: setup
	@$(PYTHON) tests/controls/run.py --apply-only

controls-sample: setup
	@$(PYTHON) tests/controls/run.py syn-cookie
	@$(PYTHON) -m pytest -q tests/controls

TEST_HOST += controls-apply
TEST_CHECKS += controls-sample
TEST_LONG += controls

# SPDX-License-Identifier: BSD-3-Clause

.PHONY: bench bench-docs test-bench test-bench-board

bench: setup ## Measure both worlds against the baseline (ARGS=--help)
	@$(PYTHON) -m bench $(ARGS)

bench-docs: setup ## Run the benchmark, and refresh docs/reference/performance.md
	@$(PYTHON) -m bench --docs

test-bench: setup ## Test the benchmark's arithmetic and reports
	$(PYTHON) -m pytest -q tests/bench/unit

test-bench-board: setup ## Test the benchmark's instruments on the emulated board
	$(PYTHON) -m pytest -q tests/bench/board

TEST_HOST += test-bench
TEST_BOARD += test-bench-board

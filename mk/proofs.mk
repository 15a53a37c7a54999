# SPDX-License-Identifier: BSD-3-Clause

.PHONY: prove prove-mutants

prove: setup ## Check the core with CBMC (ARGS=--help)
ifeq ($(filter --mutants,$(ARGS)),)
	@$(PYTHON) tests/proofs/prove.py $(ARGS)
else
prove: prove-mutants
endif

prove-mutants: setup ## Show that each proof fails on a faulty copy of the core
	@$(PYTHON) tests/controls/run.py $(or $(filter-out --mutants,$(ARGS)),proof)

TEST_IDLE += prove
TEST_LONG += prove-mutants

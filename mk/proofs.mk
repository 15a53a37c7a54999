# SPDX-License-Identifier: BSD-3-Clause

.PHONY: prove prove-long prove-mutants

prove: setup ## Check the core with CBMC (ARGS=--help)
ifeq ($(filter --mutants,$(ARGS)),)
	@$(PYTHON) tests/proofs/prove.py $(ARGS)
else
prove: prove-mutants
endif

prove-long: setup ## The proofs that are too slow for `make test`
	@$(PYTHON) tests/proofs/prove.py --long

prove-mutants: setup ## Show that each proof fails on a faulty copy of the core
	@$(PYTHON) tests/controls/run.py $(or $(filter-out --mutants,$(ARGS)),proof)

TEST_IDLE += prove
TEST_LONG += prove-long prove-mutants

# SPDX-License-Identifier: BSD-3-Clause

.PHONY: prove prove-mutants

prove: setup ## Check the core with CBMC (ARGS=--help)
	@$(PYTHON) tests/proofs/prove.py $(ARGS)

prove-mutants: setup ## Show that each proof fails on a faulty copy of the core
	@$(PYTHON) tests/controls/run.py $(or $(ARGS),proof)

TEST_CHECKS += prove
TEST_LONG += prove-mutants

# SPDX-License-Identifier: BSD-3-Clause
# What leaves the project: docs/guide/installing.md.

.PHONY: dist wheel test-package

dist: setup ## Gather a release in dist/ [CONFIG=file SERVICE=name OUTPUT=folder]
	@$(PYTHON) -m build.distribution --config="$$CNA_CONFIG" --service="$$CNA_SERVICE" \
		$(output_option)

wheel: setup ## Write the `cna` command's wheel and sdist in dist/ [OUTPUT=folder]
	@$(PYTHON) -m hatchling build --directory="$${CNA_OUTPUT:-dist}"

# Its `cna demo` runs `make demo`, which therefore has no run of its own.
test-package: setup ## Test the wheel, `cna demo` and `make dist` (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/package $(ARGS)

TEST_BOARD += test-package

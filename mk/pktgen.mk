# SPDX-License-Identifier: BSD-3-Clause

.PHONY: pktgen

pktgen: setup ## Build the traffic generator, for this machine and for the board
	@$(PYTHON) -m build.pktgen

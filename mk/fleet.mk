# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-fleet
TEST_BOARD += test-fleet

test-fleet: setup ## Test the store, enrolment, roles and events (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/fleet $(ARGS)

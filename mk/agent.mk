# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-agent
TEST_BOARD += test-agent

test-agent: setup ## Test the agent and what it rests on (ARGS=pytest's options)
	$(PYTHON) -m pytest tests/agent $(ARGS)

# SPDX-License-Identifier: BSD-3-Clause

.PHONY: test-agent-api agent-api-programs fuzz-agent-api fuzz-agent-api-smoke

API_OUT := build/agent-api
API_FUZZERS := http rules address
API_FUZZ_SECONDS = 40

# Locked, as two stages need them.
agent-api-programs: setup
	@+flock tests/agent_api $(MAKE) -s -C tests/agent_api driver fuzzers

test-agent-api: agent-api-programs ## Test the agent's HTTP server on the host (ARGS=pytest's options)
	$(PYTHON) -m pytest -q tests/agent_api $(ARGS)

# $(call fuzz_api,CORPUS FOLDER,OPTIONS). A finding is left in $(API_OUT)/crash-*.
fuzz_api = for name in $(API_FUZZERS); do \
		log=$(API_OUT)/fuzz-$$name.log; mkdir -p $(1)/$$name; \
		$(API_OUT)/fuzz-$$name $(1)/$$name tests/agent_api/seeds/$$name \
			-dict=tests/agent_api/words.dict -artifact_prefix=$(API_OUT)/ \
			-timeout=60 -print_funcs=0 -reload=0 -entropic=0 $(2) \
			>$$log 2>&1 || { tail -n 60 $$log; exit 1; }; \
		echo "fuzz-$$name: $$(tail -n 1 $$log)"; \
	done

fuzz-agent-api-smoke: agent-api-programs
	@rm -rf $(API_OUT)/smoke
	@$(call fuzz_api,$(API_OUT)/smoke,-seed=1 -runs=100000 -max_len=512)

fuzz-agent-api: agent-api-programs ## Fuzz the agent's parsers [API_FUZZ_SECONDS=40 each]
	@$(call fuzz_api,$(API_OUT)/corpus,-max_total_time=$(API_FUZZ_SECONDS) -max_len=10000)

fuzz: fuzz-agent-api

TEST_HOST += test-agent-api
TEST_CHECKS += fuzz-agent-api-smoke
test-long-agent_api: agent-api-programs

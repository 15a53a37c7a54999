# SPDX-License-Identifier: BSD-3-Clause

.PHONY: host-tests host-fuzzers test-core coverage fuzz fuzz-smoke fuzz-coverage \
	test-long-fuzz

HOST := build/host
HOST_MAKE = $(MAKE) -s -C tests/host $(if $(findstring jobserver,$(MAKEFLAGS)),,-j$(JOBS))
HOST_PROGRAMS := core echo bench manifest sandbox
FUZZERS := monitor frames firewall sandbox update
FUZZ_RUNS = 10000000

host-tests: setup
	@+$(HOST_MAKE) tests

host-fuzzers: setup
	@+$(HOST_MAKE) fuzzers

test-core: host-tests ## Test the core and echo against a model of the NIC
	@for program in $(HOST_PROGRAMS); do \
		$(HOST)/$$program >$(HOST)/$$program.log 2>&1 || \
			{ cat $(HOST)/$$program.log; exit 1; }; \
		echo "$$program: $$(tail -n 1 $(HOST)/$$program.log)"; \
	done

coverage: setup ## Require 95% branch coverage of each module by the host tests
	@+$(HOST_MAKE) COVERAGE=1 tests
	@rm -rf $(HOST)/test-profiles
	@for program in $(HOST_PROGRAMS); do \
		LLVM_PROFILE_FILE=$(HOST)/test-profiles/$$program.profraw \
			$(HOST)/coverage/$$program >$(HOST)/coverage/log 2>&1 || \
			{ cat $(HOST)/coverage/log; exit 1; }; \
	done
	@$(PYTHON) -m checks.coverage --minimum=95 $(HOST)/test-profiles \
		$(addprefix $(HOST)/coverage/,$(HOST_PROGRAMS))

# $(call run_fuzzer,NAME,CORPUS,OPTIONS). A finding is left in $(HOST)/crash-*.
run_fuzzer = mkdir -p $(2) && $(HOST)/fuzz-$(1) $(2) -max_len=64 -timeout=60 \
	-artifact_prefix=$(HOST)/ -print_funcs=0 -reload=0 -entropic=0 $(3)
# $(call smoke,NAME,RUNS)
smoke = $(call run_fuzzer,$(1),$(HOST)/smoke/$(1),-seed=1 -len_control=0 -runs=$(2)) \
	>$(HOST)/fuzz-$(1).log 2>&1 || { tail -n 60 $(HOST)/fuzz-$(1).log; exit 1; }; \
	echo "fuzz-$(1): $$(tail -n 1 $(HOST)/fuzz-$(1).log)"

fuzz-smoke: host-fuzzers ## Fuzz briefly, with a fixed seed
	@rm -rf $(HOST)/smoke
	@$(call smoke,monitor,50000)
	@$(call smoke,frames,200000)
	@$(call smoke,firewall,100000)
	@$(call smoke,sandbox,50000)
	@$(call smoke,update,100000)

fuzz: host-fuzzers ## Fuzz at length, then show its coverage [FUZZ_RUNS=10000000]
	for name in $(FUZZERS); do \
		$(call run_fuzzer,$$name,$(HOST)/corpus/$$name,-runs=$(FUZZ_RUNS)) || exit 1; \
	done
	@$(MAKE) fuzz-coverage

test-long-fuzz: FUZZ_RUNS = 1000000
test-long-fuzz: fuzz

fuzz-coverage: setup ## Show the branch coverage of the corpus that `make fuzz` left
	@+$(HOST_MAKE) COVERAGE=1 fuzzers
	@rm -rf $(HOST)/fuzz-profiles
	@for name in $(FUZZERS); do \
		LLVM_PROFILE_FILE=$(HOST)/fuzz-profiles/$$name.profraw \
			$(HOST)/coverage/fuzz-$$name -runs=0 -verbosity=0 \
			$(HOST)/corpus/$$name || exit 1; \
	done
	@$(PYTHON) -m checks.coverage $(HOST)/fuzz-profiles \
		$(addprefix $(HOST)/coverage/fuzz-,$(FUZZERS))

TEST_HOST += test-core
TEST_CHECKS += coverage fuzz-smoke
TEST_LONG += test-long-fuzz

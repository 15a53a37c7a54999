# SPDX-License-Identifier: BSD-3-Clause
#
# Builds the agent's HTTP server for the host, into $(OUT). mk/agent-api.mk runs it.

ROOT = ../..
OUT = $(ROOT)/build/agent-api

API_SOURCES := $(sort $(wildcard $(ROOT)/apps/agent/api/*.c))

CC = clang
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
FLAGS = -O1 -gline-tables-only -Wall -Wextra -Werror -fno-pie $(SANITIZE) \
	$(shell cat compile_flags.txt)
LINK = -no-pie -fuse-ld=lld $(SANITIZE)

# The fake device judges rule sets with the SDK's own check.
PRODUCT := $(patsubst $(ROOT)/%.c,$(OUT)/%.o,$(API_SOURCES) \
	$(ROOT)/sdk/policy_check.c)
FAKES := $(OUT)/fake_device.o $(OUT)/fake_update.o
FUZZERS := $(addprefix $(OUT)/fuzz-,http rules address)

.PHONY: driver fuzzers
.SECONDARY:
driver: $(OUT)/driver
fuzzers: $(FUZZERS)

$(OUT)/driver: $(OUT)/driver.o $(FAKES) $(PRODUCT)
	$(CC) $(LINK) $^ -o $@

$(FUZZERS): $(OUT)/fuzz-%: $(OUT)/fuzz_%.o $(FAKES) $(PRODUCT)
	$(CC) $(LINK) -fsanitize=fuzzer $^ -o $@

# Only the product guides the fuzzers. The driver ignores that instrumentation.
$(OUT)/%.o: $(ROOT)/%.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c $< -o $@

vpath %.c ../agent/fake_update
$(OUT)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) -MMD -MP -c $< -o $@

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)

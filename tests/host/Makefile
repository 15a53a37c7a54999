# SPDX-License-Identifier: BSD-3-Clause
#
# Builds the host tests and the fuzzers into $(OUT). mk/host.mk runs them.
# CNA_ROOT holds services/ and apps/; the negative controls point it at a copy.

CNA_ROOT = ../..
COVERAGE = 0
WERROR = -Werror
OUT = ../../build/host$(if $(filter 1,$(COVERAGE)),/coverage)

include $(CNA_ROOT)/services/services.mk

QUEUE_KIB = 1024
CC = clang
# The negative controls link hundreds of times, and lld is the fastest.
LINK = -no-pie -fuse-ld=lld
FLAGS = -std=gnu11 -gline-tables-only -Wall -Wextra $(WERROR) -fno-pie \
	-Imodel -Iharness -Ifirewall $(CNA_CORE_INCLUDES) -I$(CNA_ROOT)/apps/echo \
	-I$(CNA_ROOT)/sdk -I$(CNA_ROOT)/sdk/include \
	-DCNA_SERVICE_KIND=1 -DCNA_SECURE_MIB=4 -DCNA_QUEUE_KIB=$(QUEUE_KIB) \
	'-DCNA_UNCACHED=__attribute__((section("cna_uncached")))'

ifeq ($(COVERAGE),1)
INSTRUMENT = -fprofile-instr-generate -fcoverage-mapping
else
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all
INSTRUMENT = -O1 $(SANITIZE)
endif

# Rings so small that a short input fills them and goes round.
SMALL = -DCNA_BATCH=2U -DCNA_RX_SLOTS=4U -DCNA_TX_SLOTS=4U \
	-DCNA_BACKLOG_SLOTS=2U -DCNA_TX_WINDOW=3U -DCNA_FRAMES_PER_RUN=6U \
	-DG1_BOUND=3U -DG3_BOUND=6U \
	-DDRIVER_TX_SLOTS=7U -DDRIVER_RX_SLOTS=3U -DCNA_LEAD_BYTES=64U

product = $(patsubst $(CNA_ROOT)/%.c,%.o,$(1))
ours = $(patsubst %.c,%.o,$(wildcard $(1)))

MONITOR := $(call product,$(CNA_CORE_SOURCES))
POLICY := sdk/policy_check.o sdk/policy_compile.o
CORE := $(MONITOR) $(call product,$(CNA_LINKED_SOURCES)) $(POLICY) sdk/policy.o
SANDBOX := $(call product,$(CNA_SANDBOX_SOURCES))
ECHO := $(call product,$(wildcard $(CNA_ROOT)/apps/echo/*.c))
PARSERS := $(filter %/cna_headers.o %/t_rx_classify.o %/t_tx_filter.o,$(CORE))
FIREWALL := $(filter %/cna_headers.o %/cna_counters.o services/t-firewall/%,$(CORE)) $(POLICY)
MODEL := $(filter-out model/service.o,$(call ours,model/*.c))
BOARD_WITH_ECHO := $(CORE) $(MODEL) harness/harness.o echo/peer.o
STORY := fuzz/violation.o fuzz/input.o

TESTS := $(addprefix $(OUT)/,core echo bench manifest sandbox)
FUZZERS := $(addprefix $(OUT)/,fuzz-monitor fuzz-frames fuzz-firewall fuzz-sandbox fuzz-update)

.PHONY: tests fuzzers
tests: $(TESTS)
fuzzers: $(FUZZERS)

$(OUT)/core: $(addprefix $(OUT)/full/,$(CORE) $(MODEL) model/service.o \
	harness/harness.o $(call ours,core/*.c firewall/*.c))
$(OUT)/echo: $(addprefix $(OUT)/full/,$(BOARD_WITH_ECHO) $(ECHO) echo/test_echo.o)
$(OUT)/bench: $(addprefix $(OUT)/full/,$(BOARD_WITH_ECHO) $(ECHO) echo/test_bench.o)
$(OUT)/manifest: $(addprefix $(OUT)/full/,$(call product,$(CNA_MANIFEST_SOURCES)) \
	harness/harness.o manifest/test_manifest.o)
$(OUT)/sandbox: $(addprefix $(OUT)/full/,$(MONITOR) $(SANDBOX) \
	$(POLICY) sdk/policy.o sdk/update.o sdk/call_entry.o $(MODEL) harness/harness.o \
	$(call ours,sandbox/*.c))
$(OUT)/fuzz-monitor: $(addprefix $(OUT)/small/,$(CORE) $(MODEL) model/service.o \
	$(STORY) fuzz/traffic.o fuzz/fuzz_monitor.o)
$(OUT)/fuzz-sandbox: $(addprefix $(OUT)/small/,$(MONITOR) $(SANDBOX) $(MODEL) $(STORY) \
	fuzz/traffic.o fuzz/hostile_calls.o fuzz/hostile_service.o fuzz/fuzz_sandbox.o)
$(OUT)/fuzz-update: $(addprefix $(OUT)/small/,$(CORE) $(filter services/lifecycle/%,$(SANDBOX)) \
	$(MODEL) model/service.o $(STORY) fuzz/update_platform.o fuzz/update_rules.o \
	fuzz/fuzz_update.o)
$(OUT)/fuzz-frames: $(addprefix $(OUT)/small/,$(PARSERS) $(ECHO) model/frame.o \
	fuzz/violation.o fuzz/fuzz_frames.o fuzz/echo_alone.o)
$(OUT)/fuzz-firewall: $(addprefix $(OUT)/small/,$(FIREWALL) model/frame.o model/bss.o \
	$(call ours,firewall/*.c) fuzz/violation.o fuzz/fuzz_firewall.o)

$(TESTS):
	$(CC) $(LINK) $(INSTRUMENT) $^ -lcmocka -lfdt -lz -o $@

$(FUZZERS):
	$(CC) $(LINK) $(INSTRUMENT) -fsanitize=fuzzer $^ -lz -o $@

# $(call variant,FOLDER,FLAGS FOR THE PRODUCT,FLAGS FOR THE TESTS)
define variant
$(OUT)/$(1)/%.o: $(CNA_ROOT)/%.c Makefile
	@mkdir -p $$(@D)
	$$(CC) $(2) $$(FLAGS) -include product_bss.h -MMD -MP -c $$< -o $$@

$(OUT)/$(1)/%.o: %.c Makefile
	@mkdir -p $$(@D)
	$$(CC) $(3) $$(FLAGS) -MMD -MP -c $$< -o $$@
endef

$(eval $(call variant,full,$(INSTRUMENT),$(SANITIZE)))
$(OUT)/full/services/t-firewall/%.o $(OUT)/small/services/t-firewall/%.o: \
	FLAGS += -DIS_FIREWALL
# It compares every descriptor at every barrier.
$(OUT)/full/model/dma.o: FLAGS += -O2 -fno-sanitize=all
$(OUT)/full/model/bss.o: FLAGS += -O2 -fno-sanitize=all
# Only the product guides the fuzzer, and the model runs at full speed.
$(eval $(call variant,small,$(SMALL) $(INSTRUMENT) -fsanitize=fuzzer-no-link,$(SMALL) -O2))
$(OUT)/small/%.o: QUEUE_KIB = 8
# Tracing comparisons pays off only where they look at the input's own bytes.
$(addprefix $(OUT)/small/,$(filter-out $(PARSERS),$(CORE) $(SANDBOX))): \
	FLAGS += -fno-sanitize-coverage=trace-cmp

-include $(shell find $(OUT) -name '*.d' 2>/dev/null)

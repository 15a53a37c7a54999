# SPDX-License-Identifier: BSD-3-Clause
#
# Part of ../Makefile: the core as it is built for a sandboxed service.

SANDBOXED := services/t-timer/t_timer.o \
	$(call product,$(wildcard $(CNA_ROOT)/services/sandbox/*.c \
		$(CNA_ROOT)/services/update/*.c))
SANDBOX_FLAGS = -DCNA_SANDBOX -Isandbox/config -I$(CNA_ROOT)/services/sandbox \
	-I$(CNA_ROOT)/services/update

tests: $(OUT)/sandbox

$(OUT)/sandbox: $(addprefix $(OUT)/full/,$(filter-out $(SANDBOXED),$(CORE)) \
	$(MODEL) harness/harness.o) \
	$(addprefix $(OUT)/sandboxed/,$(SANDBOXED) $(call ours,sandbox/*.c))
	$(CC) $(LINK) $(INSTRUMENT) $^ -lcmocka -lz -o $@

$(eval $(call variant,sandboxed,$(INSTRUMENT) $(SANDBOX_FLAGS),$(SANITIZE) $(SANDBOX_FLAGS)))

# SPDX-License-Identifier: BSD-3-Clause
# `make help` lists each target that has a "## " comment.

.PHONY: help

# Within a group the order is that of the patterns.
HELP_RUN := demo demo-% lab
HELP_SHIP := check-config firmware sources image firmware-image dist wheel
HELP_TEST := test test-host lint conformance% test-%
HELP_ASSURE := coverage fuzz% prove% controls% bench% tcb
HELP_CLEAN := clean%
HELP_REST = $(filter-out $(HELP_RUN) $(HELP_SHIP) $(HELP_TEST) $(HELP_ASSURE) \
	$(HELP_CLEAN),$(documented))

documented = $(sort $(shell sed -n 's/^\([a-z0-9-]*\):.*\#\# .*/\1/p' $(MAKEFILE_LIST)))

# $(call help_group,TITLE,PATTERNS)
help_group = echo "$(1)"; \
	printf '%s\n' $(foreach pattern,$(2),$(filter $(pattern),$(documented))) | \
	awk '!seen[$$0]++' | while read -r target; do \
		printf '  make %-20s %s\n' "$$target" \
			"$$(sed -n "s/^$$target:.*\#\# //p" $(MAKEFILE_LIST))"; \
	done

help:
	@$(call help_group,Run the emulated board,$(HELP_RUN))
	@$(call help_group,Build for a real board,$(HELP_SHIP))
	@$(call help_group,Test,$(HELP_TEST))
	@$(call help_group,Prove and measure,$(HELP_ASSURE))
	@$(call help_group,Develop,$(HELP_REST) $(HELP_CLEAN))

# SPDX-License-Identifier: BSD-3-Clause
# The variables that each target takes. Any other is refused, so a new target
# names its own in its help line, as [NAME=].

in_help = $(foreach pair,$(shell awk '/^[a-z0-9-]+:.* \#\# / { \
	target = $$1; sub(/.* \#\# /, ""); \
	for (; match($$0, /[A-Z][A-Z0-9_]*=/); $$0 = substr($$0, RSTART + RLENGTH)) \
		print target substr($$0, RSTART, RLENGTH - 1) }' $(MAKEFILE_LIST)),$\
	$(call for_goals,$(firstword $(subst :, ,$(pair))),$(lastword $(subst :, ,$(pair)))))

KERNEL_VARIABLES := LINUX LINUX_SRC
TREE_VARIABLES := TFA_SRC UBOOT_SRC $(KERNEL_VARIABLES)
BOARD_TARGETS = lab demo demo-% bench bench-docs conformance% test test-long \
	$(TEST_BOARD) $(filter-out prove% %fuzz,$(TEST_LONG)) $(MARKED_PARTS)
HOST_TARGETS := test test-long test-long-fuzz test-host test-core test-agent-api \
	coverage fuzz% host-%

# What a help line has no room for, and what a target without one takes.
shared = $(call for_goals,$(BOARD_TARGETS) image,CONFIG PLAT $(TREE_VARIABLES)) \
	$(call for_goals,$(BOARD_TARGETS),CNA_FIRMWARE_ROOT) \
	$(call for_goals,image,SERVICE OUTPUT $(IMAGE_VARIABLES) CNA_IMAGE_PASSPHRASE) \
	$(call for_goals,firmware-image,SERVICE OUTPUT FIRMWARE_VERSION REVOKE \
		TFA_SRC UBOOT_SRC CNA_IMAGE_PASSPHRASE) \
	$(call for_goals,lab,SECURITY_VERSION CNA_CA_PASSPHRASE) \
	$(call for_goals,dist,PLAT) \
	$(call for_goals,prove%,CONFIG) \
	$(call for_goals,test-image lint lint-tidy,$(TREE_VARIABLES)) \
	$(call for_goals,u-boot prebuild%,UBOOT_SRC) \
	$(call for_goals,test-linux other-linux prebuild%,$(KERNEL_VARIABLES)) \
	$(call for_goals,refresh-patch lint-patch,LINUX) \
	$(call for_goals,$(HOST_TARGETS),CC) \
	$(call for_goals,$(HOST_TARGETS) prebuild%,JOBS) \
	$(call for_goals,test% conformance%,PYTEST_ADDOPTS CNA_DAMAGE_ROUNDS) \
	$(call for_goals,test test-long $(MARKED_PARTS) conformance-core test-model \
		test-lab test-host prove-mutants,ARGS) \
	$(call for_goals,test lint-tidy,FILES) \
	$(call for_goals,fuzz test-long test-long-fuzz,FUZZ_RUNS API_FUZZ_SECONDS)

# Release 0.1.0's manual gives these to `make firmware`, so they get only a warning.
tolerated = $(call for_goals,firmware,LINUX_SRC UBOOT_SRC)
obeyed = $(in_help) $(shared)

TAKEN += $(obeyed) $(tolerated) PYTHON VENV CNA_CACHE CNA_DEBIAN_MIRROR \
	$(addprefix CNA_,$(filter CONFIG $(TREE_VARIABLES),$(obeyed)))

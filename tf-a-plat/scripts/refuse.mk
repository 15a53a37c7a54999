#
# Copyright (c) 2026, The CNA authors. All rights reserved.
#
# SPDX-License-Identifier: BSD-3-Clause
#
# Stops make if its command line sets a variable that no goal would read.
# The including makefile lists in TAKEN those that one would.

goals = $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL))
# $(call for_goals,PATTERNS,VARIABLES): the variables, if a goal matches.
for_goals = $(if $(filter $(1),$(goals)),$(2))

# These steer make itself, or every program that it starts.
GENERAL := MAKE% SHELL PATH HOME TMPDIR LANG LC_% %_proxy %_PROXY PIP_%

is_given = $(and $(filter command,$(origin $(1))),$(value $(1)))
given := $(sort $(foreach variable,$(.VARIABLES),$\
	$(if $(call is_given,$(variable)),$(variable))))
# A make that ours started inherits a command line that has passed already.
unread := $(filter-out $(GENERAL) $(CNA_PASSED),$(given))
unread := $(if $(unread),$(filter-out $(TAKEN),$(unread)))
export CNA_PASSED := $(given)

ifneq ($(filter SPD BL32,$(unread)),)
$(error $(filter SPD BL32,$(unread)): OP-TEE is not supported yet, nor is any other BL32)
else ifneq ($(unread),)
$(error $(unread): `make $(goals)` would ignore this. It takes $\
	$(or $(sort $(filter-out CNA_% PYTHON VENV,$(TAKEN))),no variable))
endif

# SPDX-License-Identifier: BSD-3-Clause
#
# The portable core. The including makefile sets CNA_ROOT.

CNA_CORE_DIRS	:= $(addprefix $(CNA_ROOT)/services/, \
			common t-firewall t-mmio t-queue t-rx t-timer t-tx)
CNA_CORE_SOURCES := $(sort $(wildcard $(addsuffix /*.c,$(CNA_CORE_DIRS))))
CNA_CORE_INCLUDES := $(addprefix -I,$(CNA_ROOT)/services/include $(CNA_CORE_DIRS))

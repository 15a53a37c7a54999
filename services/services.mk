# SPDX-License-Identifier: BSD-3-Clause
#
# The monitor's sources. The including makefile sets CNA_ROOT. A firmware has
# the core, the manifest's reader, and one of the two runners.

cna_sources = $(sort $(wildcard $(addprefix $(CNA_ROOT)/services/,$(1))))

CNA_MANIFEST_SOURCES	:= $(call cna_sources,base/cna_manifest*.c)
CNA_LINKED_SOURCES	:= $(call cna_sources,linked/*.c)
# Only a sandboxed service can update the device.
CNA_SANDBOX_SOURCES	:= $(call cna_sources,sandbox/*.c lifecycle/lease.c \
				lifecycle/update.c entry/cna_sandbox_calls.c)
CNA_CORE_SOURCES	:= $(filter-out $(CNA_MANIFEST_SOURCES) $(CNA_LINKED_SOURCES) \
				$(CNA_SANDBOX_SOURCES),$(call cna_sources,*/*.c))
CNA_CORE_INCLUDES	:= $(addprefix -I,$(CNA_ROOT)/services/include \
				$(sort $(dir $(call cna_sources,*/*.h))))

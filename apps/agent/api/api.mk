# SPDX-License-Identifier: BSD-3-Clause
# The HTTP server's sources, for the agent's build and for the host tests.

API_DIR := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))
API_SOURCES := $(sort $(wildcard $(API_DIR)/*.c))

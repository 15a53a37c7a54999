# SPDX-License-Identifier: BSD-3-Clause

HOST_PROGRAMS += sandbox

# SPDX-License-Identifier: BSD-3-Clause

SERVICE_STACK_KIB := 16

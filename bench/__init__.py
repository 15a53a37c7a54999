# SPDX-License-Identifier: BSD-3-Clause
"""The benchmark. docs/reference/performance.md has the method."""

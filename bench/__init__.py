# SPDX-License-Identifier: BSD-3-Clause
"""The benchmark. docs/performance.md has the method."""

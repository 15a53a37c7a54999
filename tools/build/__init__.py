# SPDX-License-Identifier: BSD-3-Clause
"""Fetch upstream sources into the cache, and build firmware, images and releases."""

# SPDX-License-Identifier: BSD-3-Clause
"""Recipes that fetch and build upstream projects into the cache."""

# SPDX-License-Identifier: BSD-3-Clause
"""Tools for those who build and run CNA firmware."""

__version__ = "0.1.0"

# SPDX-License-Identifier: BSD-3-Clause
"""Giving devices their names, certificates and settings."""

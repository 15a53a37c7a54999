# SPDX-License-Identifier: BSD-3-Clause
"""Drive a board, emulated or real."""

# SPDX-License-Identifier: BSD-3-Clause
"""Talk to the agents of one device or many."""

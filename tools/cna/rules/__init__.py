# SPDX-License-Identifier: BSD-3-Clause
"""The firewall's rules: as a file, and as the agent's JSON."""

# SPDX-License-Identifier: BSD-3-Clause
"""Replace a device's Linux. docs/updates.md describes the flow."""

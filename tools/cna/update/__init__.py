# SPDX-License-Identifier: BSD-3-Clause
"""Replace a device's Linux or firmware. docs/guide/updates.md describes the flow."""

# SPDX-License-Identifier: BSD-3-Clause
"""The i.MX8M Plus EVK, as Debian's unmodified QEMU emulates it."""

# SPDX-License-Identifier: BSD-3-Clause
"""The parts of `make lint` and `make tcb` that no stock tool does alone."""

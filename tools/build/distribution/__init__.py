# SPDX-License-Identifier: BSD-3-Clause
"""`make dist`: what a release of the firmware is shipped with."""

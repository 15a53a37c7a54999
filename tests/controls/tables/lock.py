# SPDX-License-Identifier: BSD-3-Clause
"""The bound on one hold of the lock, which the host model's meter checks."""

from control import TRUE, Control

LONGEST = "core:the_longest_hold_sends_a_batch_and_queues_64_kib_for_both_worlds"

CONTROLS = [Control("T9", "poll-bytes", TRUE, LONGEST)]

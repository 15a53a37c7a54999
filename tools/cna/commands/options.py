# SPDX-License-Identifier: BSD-3-Clause
"""Bounded types for argparse."""

import argparse
from collections.abc import Callable

from cna import durations


def duration(longest: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        try:
            seconds = durations.parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from error
        if not 1 <= seconds <= longest:
            limit = durations.brief(longest)
            raise argparse.ArgumentTypeError(f"must be from 1s to {limit}")
        return seconds

    return parse


def count(highest: int, lowest: int = 1) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not (text.isdecimal() and lowest <= int(text) <= highest):
            raise argparse.ArgumentTypeError(f"must be from {lowest} to {highest}")
        return int(text)

    return parse

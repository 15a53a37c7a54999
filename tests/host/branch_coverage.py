# SPDX-License-Identifier: BSD-3-Clause
"""Prints each module's branch coverage, from llvm-cov's JSON on standard input."""

import argparse
import json
import sys
from collections import defaultdict
from pathlib import Path

MODULES = [
    "t-mmio",
    "t-tx",
    "t-rx",
    "t-queue",
    "t-timer",
    "t-firewall",
    "sandbox",
    "update",
    "common",
    "echo",
]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minimum", type=float, default=0, metavar="PERCENT")
    minimum = parser.parse_args().minimum

    covered: dict[str, int] = defaultdict(int)
    total: dict[str, int] = defaultdict(int)
    for file in json.load(sys.stdin)["data"][0]["files"]:
        module = Path(file["filename"]).parent.name
        covered[module] += file["summary"]["branches"]["covered"]
        total[module] += file["summary"]["branches"]["count"]

    status = 0
    for module in MODULES:
        # A module that was not measured at all must not pass.
        percent = 100 * covered[module] / total[module] if total[module] else 0
        row = f"{module:10} {covered[module]:4} of {total[module]:3} branches"
        if percent < minimum:
            print(f"{row} {percent:5.1f}%  BELOW {minimum:g}%")
            status = 1
        else:
            print(f"{row} {percent:5.1f}%")
    return status


if __name__ == "__main__":
    sys.exit(main())

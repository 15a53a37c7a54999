# SPDX-License-Identifier: BSD-3-Clause
"""Runs a demo's steps on a board, and prints what each one saw."""

import argparse
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from build.paths import BUILD
from lab.board import Board
from lab.errors import LabError

T = TypeVar("T")
Step = Callable[[Board], str]


class Skipped(Exception):
    """The configuration rules this step out."""


def parse_arguments(name: str, description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"make {name}", description=description)
    parser.add_argument("--config", type=Path)
    parser.add_argument("--output", type=Path, default=BUILD / name)
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    return arguments


def show(board: Board, steps: Mapping[str, Step], output: Path) -> None:
    pcap, log = output / "demo.pcap", output / "console.log"
    print("An emulated Nitrogen8M, as seen from its Ethernet wire:", flush=True)
    try:
        run_steps(board, steps)
    finally:
        log.write_text(board.console.text())
        frames = board.wire.save(pcap)
        print(f"\nThe wire:    {pcap} ({frames:,} frames; of a flood, the last)")
        print(f"The console: {log}")
    print("Every step held.")


def run_steps(subject: T, steps: Mapping[str, Callable[[T], str]]) -> None:
    width = max(map(len, steps))
    for title, step in steps.items():
        try:
            print(f"ok    {title:{width}}  {step(subject)}", flush=True)
        except Skipped as reason:
            print(f"skip  {title:{width}}  {reason}", flush=True)
        except (LabError, OSError):
            print(f"FAIL  {title}", flush=True)
            raise

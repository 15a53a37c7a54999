# SPDX-License-Identifier: BSD-3-Clause
"""python -m bench: exits with 1 if a target is missed, and with 2 on an error."""

import argparse
import fnmatch
import sys
from functools import partial
from pathlib import Path

from bench import host_rig, lab_rig, plots, publish, results, runner, tables
from bench.results import Measurements
from bench.setups import SETUPS
from build.paths import BUILD
from build.step import BuildError
from cna.config import ConfigError
from lab.errors import LabError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="PATTERN", help="such as '*/linux-tx'")
    add("--list", action="store_true", help="name the experiments, and run none")
    add("--output", type=Path, metavar="DIR", help="build/bench, or build/bench-board")
    add("--docs", action="store_true", help="refresh docs/reference/performance.md")
    add = parser.add_argument_group("a real board").add_argument
    add("--interface", help="the host's interface on the board's link")
    add("--serial", metavar="DEVICE", help="the board's console")
    add("--setup", choices=SETUPS, help="what the board is running")
    add("--reset-command", metavar="COMMAND", help="resets it; allows a panic")
    arguments = parser.parse_args()

    for_board = [arguments.interface, arguments.serial, arguments.setup]
    if (any(for_board) or arguments.reset_command) and not all(for_board):
        parser.error("a real board needs --interface, --serial and --setup")
    if arguments.docs and (arguments.patterns or arguments.interface):
        parser.error("--docs takes a whole run on the emulated board")
    return arguments


def choose(names: list[str], patterns: list[str]) -> list[str]:
    for pattern in patterns:
        if not fnmatch.filter(names, pattern):
            raise LabError(f"no experiment matches {pattern!r}; --list names them")
    return [
        name
        for name in names
        if any(fnmatch.fnmatch(name, pattern) for pattern in patterns or ["*"])
    ]


def write_reports(measured: Measurements, folder: Path, emulated: bool) -> None:
    figures = results.headline(measured)
    results.write_results(folder / "results.json", figures, emulated)
    title = f"# Benchmark of the {'emulated' if emulated else 'real'} board\n"
    sections = (
        f"\n## {name.capitalize()}\n\n{table}\n"
        for name, table in tables.sections(measured).items()
    )
    (folder / "results.md").write_text(title + "".join(sections))
    (folder / "profile.txt").write_text(tables.profiles(measured))
    plots.draw(measured, folder, emulated)


def benchmark(arguments: argparse.Namespace) -> int:
    emulated = arguments.interface is None
    names = runner.names(emulated)
    connect: runner.Connect = lab_rig.boot
    if not emulated:
        names = fnmatch.filter(names, f"{arguments.setup}/*")
        connect = partial(
            host_rig.connect,
            interface=arguments.interface,
            serial_port=arguments.serial,
            reset_command=arguments.reset_command,
        )
    chosen = choose(names, arguments.patterns)
    if arguments.list:
        print("\n".join(chosen))
        return 0

    folder = arguments.output or BUILD / ("bench" if emulated else "bench-board")
    folder.mkdir(parents=True, exist_ok=True)
    store = folder / "measurements.json"
    is_whole = emulated and not arguments.patterns
    measured = {} if is_whole else results.load(store)
    if kept := len(measured.keys() - set(chosen)):
        print(f"Keeping {kept} earlier measurements from {store}")
    (folder / "results.json").unlink(missing_ok=True)
    try:
        runner.run(chosen, connect, measured)
    finally:
        results.save(store, measured)

    write_reports(measured, folder, emulated)
    figures = results.headline(measured)
    print(f"\n{tables.targets(figures)}\n\nTables, plots and profile: {folder}")
    if arguments.docs:
        publish.publish(measured, folder)
    if missed := results.missed(figures):
        print(f"Missed: {', '.join(each.key for each in missed)}", file=sys.stderr)
    return 1 if missed else 0


def main() -> int:
    try:
        return benchmark(parse_arguments())
    except (BuildError, ConfigError, LabError, OSError) as error:
        print(f"\nbench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())

# SPDX-License-Identifier: BSD-3-Clause
"""Takes guards out of a copy of the sources, one at a time.

Each control's test must pass with the guard and fail without it.
"""

import argparse
import importlib
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from control import Control
from judges import CHECKOUT, Inconclusive, run_test

HERE = Path(__file__).resolve().parent
NOT_TABLES = {"control", "judges", "run"}
SOURCE_FOLDERS = ["services", "apps", "tf-a-plat", "boot"]


def load_tables() -> dict[str, list[Control]]:
    names = sorted({path.stem for path in HERE.glob("*.py")} - NOT_TABLES)
    return {name: importlib.import_module(name).CONTROLS for name in names}


def select(tables: dict[str, list[Control]], words: list[str]) -> list[Control]:
    everything = [control for table in tables.values() for control in table]
    for name, count in Counter(control.name for control in everything).items():
        if count > 1:
            sys.exit(f"{count} controls are named {name!r}")

    choices = {control.name: [control] for control in everything} | tables
    choices["host"] = [control for control in everything if not control.needs_lab]
    for word in words:
        if word not in choices:
            sys.exit(f"No control or table is named {word!r}. --list shows them.")
    return [control for word in words for control in choices[word]] or everything


def stale_reason(control: Control) -> str | None:
    path = CHECKOUT / control.file
    if not path.is_file():
        return f"{control.file} does not exist"
    count = path.read_text().count(control.old)
    if count != 1:
        return f"its text occurs {count} times in {control.file}"
    if not test_exists(control):
        return f"there is no test {control.test}"
    return None


def test_exists(control: Control) -> bool:
    if control.needs_lab:
        file, _, name = control.test.partition("::")
        paths = [CHECKOUT / file]
        definition = f"def {name.partition('[')[0].rpartition('::')[2]}("
    elif control.test.startswith("fuzz-"):
        name = control.test.partition(":")[0].replace("-", "_")
        paths = [CHECKOUT / "tests/host/fuzz" / f"{name}.c"]
        definition = "LLVMFuzzerTestOneInput("
    else:
        paths = list(CHECKOUT.glob("tests/host/*/test_*.c"))
        definition = f"TEST({control.test.partition(':')[2]})"
    return any(path.is_file() and definition in path.read_text() for path in paths)


@contextmanager
def mutated(root: Path, control: Control) -> Iterator[None]:
    path = root / control.file
    original = path.read_text()
    path.write_text(original.replace(control.old, control.new))
    try:
        yield
    finally:
        path.write_text(original)


def check_intact(root: Path, controls: list[Control]) -> dict[str, str]:
    """The tests that do not even pass with their guards, and why."""
    broken = {}
    for test, control in {control.test: control for control in controls}.items():
        try:
            if (outcome := run_test(root, control)).failed:
                broken[test] = f"it fails with the guard too: {outcome.reason}"
        except Inconclusive as error:
            broken[test] = str(error)
    return broken


def judge(root: Path, control: Control) -> tuple[str, str]:
    try:
        with mutated(root, control):
            outcome = run_test(root, control)
    except Inconclusive as error:
        return "ERROR", str(error)
    return "caught" if outcome.failed else "MISSED", outcome.reason


def count_misses(controls: list[Control]) -> int:
    misses = 0
    with tempfile.TemporaryDirectory(prefix="cna-controls-") as folder:
        root = Path(folder)
        for name in SOURCE_FOLDERS:
            shutil.copytree(CHECKOUT / name, root / name)
        print("Running the tests with their guards in place", flush=True)
        broken = check_intact(root, controls)
        for control in controls:
            if control.test in broken:
                verdict, reason = "ERROR", broken[control.test]
            else:
                verdict, reason = judge(root, control)
            misses += verdict != "caught"
            print(f"{verdict:6} {control.name}: {control.test}: {reason}", flush=True)
    return misses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="controls, tables, or 'host' (default: all)"
    )
    parser.add_argument("--list", action="store_true")
    parser.add_argument(
        "--apply-only",
        action="store_true",
        help="only check that each control still fits the sources",
    )
    args = parser.parse_args()
    controls = select(load_tables(), args.names)

    if args.list:
        for control in controls:
            print(f"{control.name:32} {control.test}")
        return 0

    usable = []
    for control in controls:
        if reason := stale_reason(control):
            print(f"STALE  {control.name}: {reason}")
        else:
            usable.append(control)
    good = len(usable) - (0 if args.apply_only else count_misses(usable))
    verb = "fit the sources" if args.apply_only else "were caught"
    print(f"{good} of {len(controls)} negative controls {verb}.")
    return 0 if good == len(controls) else 1


if __name__ == "__main__":
    sys.exit(main())

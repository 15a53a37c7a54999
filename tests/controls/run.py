# SPDX-License-Identifier: BSD-3-Clause
"""Takes guards out of a copy of the sources, one at a time.

Each control's test must pass with the guard and fail without it.
"""

import argparse
import importlib
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from control import Control
from judges import Inconclusive, run_test, test_exists

from build.paths import CHECKOUT
from checks import guards

HERE = Path(__file__).resolve().parent
SOURCE_FOLDERS = ["apps", "boot", "sdk", "services", "tf-a-plat"]
# A guarantee or a threat, where a table in the docs defines it.
PROMISE = re.compile(r"^\| ([GT]\d+) ", re.MULTILINE)

Tables = dict[str, list[Control]]
# Each guard's files, relative to the checkout. There should be one.
Anchors = dict[str, list[Path]]


def load_tables() -> Tables:
    names = sorted(path.stem for path in HERE.glob("tables/*.py"))
    return {name: importlib.import_module(f"tables.{name}").CONTROLS for name in names}


def find_anchors() -> Anchors:
    anchors = defaultdict(list)
    for folder in SOURCE_FOLDERS:
        for path in sorted((CHECKOUT / folder).rglob("*.[ch]")):
            for name in guards.names(path.read_text()):
                anchors[name].append(path.relative_to(CHECKOUT))
    return dict(anchors)


def mismatches(controls: list[Control], anchors: Anchors) -> Iterator[str]:
    for name in sorted(anchors.keys() - {control.guard for control in controls}):
        yield f"{anchors[name][0]}: no control takes out the guard {name}"
    docs = "".join(page.read_text() for page in CHECKOUT.glob("docs/**/*.md"))
    promises = set(PROMISE.findall(docs))
    for promise in sorted(promises - {control.stands_for for control in controls}):
        yield f"no control stands for {promise}"
    for control in controls:
        if control.stands_for not in promises:
            yield f"{control}: the docs have no such guarantee or threat"
        if not test_exists(control):
            yield f"{control}: there is no such test"
        files = anchors.get(control.guard, [])
        if len(files) != 1:
            yield f"{control}: its guard is marked {len(files)} times, not once"
            continue
        try:
            source = (CHECKOUT / files[0]).read_text()
            guards.mutate(source, control.guard, control.mutation)
        except guards.GuardError as error:
            yield f"{control}: {files[0]}: {error}"


def select(tables: Tables, words: list[str]) -> list[Control]:
    named = {
        control: {table, control.guard, control.stands_for, control.judge}
        for table, controls in tables.items()
        for control in controls
    }
    for word in words:
        if not any(word in names for names in named.values()):
            sys.exit(f"No control goes by {word!r}. --list shows them.")
    if not words:
        return [control for control in named if control.judge != "proof"]
    return [control for control, names in named.items() if names & set(words)]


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


def judge(root: Path, file: Path, control: Control) -> tuple[str, str]:
    original = (root / file).read_text()
    (root / file).write_text(guards.mutate(original, control.guard, control.mutation))
    try:
        outcome = run_test(root, control)
    except Inconclusive as error:
        return "ERROR", str(error)
    finally:
        (root / file).write_text(original)
    return "caught" if outcome.failed else "MISSED", outcome.reason


def count_caught(controls: list[Control], anchors: Anchors) -> int:
    caught = 0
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
                verdict, reason = judge(root, anchors[control.guard][0], control)
            caught += verdict == "caught"
            print(f"{verdict:6} {control}: {reason}", flush=True)
    return caught


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        help="guards, tables, guarantees (G1), threats (T1), or the judges "
        "host, pytest and proof (default: all but the proofs')",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--list", action="store_true")
    mode.add_argument(
        "--apply-only",
        action="store_true",
        help="only check that the controls and the marked guards match",
    )
    args = parser.parse_args()
    tables, anchors = load_tables(), find_anchors()
    controls = select(tables, args.names)
    if args.list:
        print(*controls, sep="\n")
        return 0

    everything = [control for table in tables.values() for control in table]
    if problems := list(mismatches(everything, anchors)):
        sys.exit("\n".join(problems))
    if args.apply_only:
        print(f"{len(everything)} negative controls match {len(anchors)} guards.")
        return 0
    caught = count_caught(controls, anchors)
    print(f"{caught} of {len(controls)} negative controls were caught.")
    return 0 if caught == len(controls) else 1


if __name__ == "__main__":
    sys.exit(main())

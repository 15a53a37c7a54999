# SPDX-License-Identifier: BSD-3-Clause
"""Report the branch coverage of each folder of services/, and of apps/echo."""

import argparse
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from build.paths import CHECKOUT

FOLDERS = ("services", "apps/echo")

# Of each file that the programs hold: its branches that were taken, and all of them.
Branches = Mapping[Path, tuple[int, int]]


def measure(profiles: Path, programs: Sequence[Path]) -> Branches:
    merged = profiles / "merged.profdata"
    raw = sorted(profiles.glob("*.profraw"))
    subprocess.run(["llvm-profdata", "merge", "-o", merged, *raw], check=True)
    options = [f"-instr-profile={merged}", str(programs[0])]
    options += [f"-object={program}" for program in programs[1:]]

    def llvm_cov(*command: str) -> bytes:
        return subprocess.check_output(["llvm-cov", *command, *options])

    (profiles / "branches.txt").write_bytes(llvm_cov("show", "-show-branches=count"))
    print(f"Each branch is in {profiles}/branches.txt")
    files = json.loads(llvm_cov("export", "-summary-only"))["data"][0]["files"]
    return {
        Path(file["filename"]).resolve(): (branches["covered"], branches["count"])
        for file in files
        for branches in [file["summary"]["branches"]]
    }


def report(root: Path, branches: Branches, minimum: float | None) -> int:
    """The folders come from the tree, so that a new one cannot be forgotten."""
    modules = defaultdict(list)
    for folder in FOLDERS:
        for file in sorted((root / folder).rglob("*.[ch]")):
            modules["/".join(file.relative_to(root).parts[:2])].append(file)

    problems = []
    for module, files in modules.items():
        problems += [
            f"{file.relative_to(root)} is in no test program"
            for file in files
            if file.suffix == ".c" and file not in branches
        ]
        counts = [branches[file] for file in files if file in branches]
        taken, total = sum(n for n, _ in counts), sum(n for _, n in counts)
        if total:
            percent = 100 * taken / total
            print(f"{module:20} {taken:4} of {total:3} branches {percent:5.1f}%")
            if minimum is not None and percent < minimum:
                problems.append(f"{module} is below {minimum:g}%")
    if minimum is None:
        return 0
    for problem in problems:
        print(f"coverage: {problem}", file=sys.stderr)
    return 1 if problems else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minimum", type=float, metavar="PERCENT")
    parser.add_argument("profiles", type=Path, help="the folder with their .profraw")
    parser.add_argument("programs", type=Path, nargs="+")
    args = parser.parse_args()
    return report(CHECKOUT, measure(args.profiles, args.programs), args.minimum)


if __name__ == "__main__":
    sys.exit(main())

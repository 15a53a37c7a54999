# SPDX-License-Identifier: BSD-3-Clause
"""Check the portable core with CBMC. docs/internals/proofs.md says what is proved."""

import argparse
import os
import resource
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from catalogue import PROOFS, Proof
from checker import Checker, ProofError
from state import check_state_is_modelled

from build import binaries
from build.paths import BUILD, CHECKOUT
from build.step import JOBS, BuildError
from cna import config

BY_NAME = {proof.name: proof for proof in PROOFS}

# Whether a job passed, and what to print for it.
Report = tuple[bool, str]


def prove(checker: Checker, proof: Proof) -> Report:
    outcome = checker.prove(proof)
    summary = f"{outcome.checks} checks, {outcome.covers} cover goals"
    return not outcome.problems, "\n    ".join([summary, *outcome.problems])


def trace(checker: Checker, proof: Proof) -> Report:
    failed = checker.refute(proof)
    return failed is None, failed or "no check fails"


def run_all(
    action: Callable[[Checker, Proof], Report],
    jobs: Sequence[Proof],
    base: Checker,
    workers: int,
) -> int:
    def run(job: Proof) -> bool:
        checker = replace(base, folder=base.folder / job.name)
        try:
            passed, text = action(checker, job)
        except ProofError as error:
            passed, text = False, str(error)
        if not passed:
            text += f"\n    see {checker.folder}"
        print(f"{'ok  ' if passed else 'FAIL'} {job.name:<26} {text}", flush=True)
        return passed

    with ThreadPoolExecutor(workers) as pool:
        passed = sum(pool.map(run, jobs))
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{passed} of {len(jobs)} passed, in {seconds:.0f} s of CPU time")
    return 0 if passed == len(jobs) else 1


def select(names: Sequence[str], long: bool) -> list[Proof]:
    if unknown := [name for name in names if name not in BY_NAME]:
        raise ProofError(f"no {unknown[0]!r}; choose from {', '.join(BY_NAME)}")
    if names:
        return [proof for proof in PROOFS if proof.name in names]
    return [proof for proof in PROOFS if proof.long == long]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="proofs (default: the quick ones)")
    parser.add_argument("--long", action="store_true", help="the others instead")
    parser.add_argument("--jobs", type=int, default=JOBS, help="runs at a time")
    parser.add_argument(
        "--trace", action="store_true", help="log the run that refutes a proof"
    )
    arguments = parser.parse_args()
    if arguments.jobs < 1:
        parser.error("--jobs must be at least 1")
    return arguments


def checker_of(root: Path, folder: Path) -> Checker:
    settings = config.load(Path(os.environ.get("CNA_CONFIG", CHECKOUT / "cna.toml")))
    return Checker(
        cbmc=binaries.cbmc() / "cbmc",
        queue_kib=settings.memory.queue_kib,
        root=root,
        folder=folder,
    )


def first_failure(root: Path, name: str) -> str | None:
    """For the negative controls, whose copy of the sources is in `root`."""
    return checker_of(root, root / "proofs" / name).refute(BY_NAME[name])


def main() -> int:
    arguments = parse_arguments()
    try:
        base = checker_of(CHECKOUT, BUILD / "proofs")
        proofs = select(arguments.names, arguments.long)
        check_state_is_modelled(base)
        action = trace if arguments.trace else prove
        return run_all(action, proofs, base, arguments.jobs)
    except (BuildError, config.ConfigError, ProofError) as error:
        print(f"prove: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())

# SPDX-License-Identifier: BSD-3-Clause
"""Run make targets side by side, time each, and list those that failed."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from build.step import JOBS

# How much of a failed stage's log is shown.
SHOWN_LINES = 200
MAKE = ("make",)
IDLE_MAKE = ("chrt", "--idle", "0", *MAKE)


def clock(seconds: float) -> str:
    return f"{int(seconds) // 60:2}:{int(seconds) % 60:02}"


def say(verdict: str, text: str) -> None:
    print(f"{verdict:7} {text}\n", end="", flush=True)


def run_stage(target: str, logs: Path, command: Sequence[str] = MAKE) -> bool:
    log = logs / f"{target}.log"
    say("started", target)
    began = time.monotonic()
    with log.open("w") as output:
        make = subprocess.Popen(
            [*command, target],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    _, status, usage = os.wait4(make.pid, 0)
    make.returncode = os.waitstatus_to_exitcode(status)
    took, cpu = clock(time.monotonic() - began), clock(usage.ru_utime + usage.ru_stime)
    line = f"{target:24} {took}, {cpu} of CPU"
    if make.returncode == 0:
        say("passed", line)
        return True
    ending = log.read_text(errors="replace").splitlines()[-SHOWN_LINES:]
    say("FAILED", "\n".join([f"{line}. The end of {log}:", *ending]))
    return False


def failed_stages(
    first: str,
    beside: Sequence[str],
    after: Sequence[str],
    idle: Sequence[str],
    logs: Path,
) -> list[str]:
    def run_after(built: Future[bool], target: str, make: Sequence[str]) -> bool:
        if built.result():
            return run_stage(target, logs, make)
        say("NOT RUN", f"{target}, which needs {first}")
        return False

    pool, spare = ThreadPoolExecutor(JOBS), ThreadPoolExecutor(1)
    try:
        runs = {name: pool.submit(run_stage, name, logs) for name in (first, *beside)}
        built = runs[first]
        runs |= {name: pool.submit(run_after, built, name, MAKE) for name in after}
        runs |= {name: spare.submit(run_after, built, name, IDLE_MAKE) for name in idle}
        return [name for name, run in runs.items() if not run.result()]
    finally:
        # After an interrupt no further stage starts.
        spare.shutdown(wait=False, cancel_futures=True)
        pool.shutdown(cancel_futures=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first")
    parser.add_argument("--beside", nargs="*", default=[], help="need not wait for it")
    parser.add_argument("--after", nargs="*", default=[], help="start once it passed")
    parser.add_argument("--idle", nargs="*", default=[], help="then get unused time")
    parser.add_argument("--logs", type=Path, required=True, metavar="FOLDER")
    args = parser.parse_args()

    args.logs.mkdir(parents=True, exist_ok=True)
    print(f"Each stage writes its output to {args.logs}/STAGE.log.", flush=True)
    began = time.monotonic()
    failed = failed_stages(args.first, args.beside, args.after, args.idle, args.logs)
    took = clock(time.monotonic() - began).strip()
    if failed:
        print(f"After {took}, these have not passed. Each can be run alone:")
        print(*(f"  make {name}" for name in failed), sep="\n")
        return 1
    print(f"All checks passed in {took}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())

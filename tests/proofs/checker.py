# SPDX-License-Identifier: BSD-3-Clause
"""Runs CBMC on one proof and reads its verdicts."""

import re
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from catalogue import Proof

HERE = Path(__file__).resolve().parent
CPU_SECONDS = 1200
LOOPS_PER_FUNCTION = 3
OPTIONS = (
    "--bounds-check",
    "--pointer-check",
    "--div-by-zero-check",
    "--signed-overflow-check",
    "--undefined-shift-check",
    "--unwinding-assertions",
    "--verbosity",
    "8",
    "--drop-unused-functions",
    "--slice-formula",
    "--no-array-field-sensitivity",
)
EXIT_PROVED = 0
EXIT_REFUTED = 10

VERDICT = re.compile(r"^\[(\S+)\] (?:line \d+ )?(.*): ([A-Z]+)$", re.MULTILINE)
VIOLATION = re.compile(r"^Violated property:\n.*\n\s*(.*)$", re.MULTILINE)
# CBMC only warns of these, and lets the call do nothing.
MISSING_BODY = re.compile(r"no body for function (?!'?nondet_)(\S+)")
COVER = "cover: "


class ProofError(Exception):
    """CBMC gave no verdict that can be trusted."""


@dataclass(frozen=True)
class Outcome:
    checks: int
    covers: int
    problems: list[str]


def read_outcome(log: str) -> Outcome:
    """A cover goal is an assertion that must fail. Every other must hold."""
    checks = covers = 0
    problems = []
    for name, text, status in VERDICT.findall(log):
        if text.startswith(COVER):
            covers += 1
            if status != "FAILURE":
                problems.append(f"unreachable: {text.removeprefix(COVER)}")
        else:
            checks += 1
            if status != "SUCCESS":
                problems.append(f"refuted: {text} [{name}]")
    if checks == 0 or covers == 0:
        problems.append("a proof needs both checks and cover goals")
    return Outcome(checks, covers, problems)


def _expand(root: Path, patterns: Sequence[str]) -> list[Path]:
    files = []
    for pattern in patterns:
        matches = sorted(root.glob(pattern))
        if not matches:
            raise ProofError(f"{root / pattern} does not exist")
        files += matches
    return files


@dataclass(frozen=True)
class Checker:
    cbmc: Path
    queue_kib: int
    root: Path  # Of the sources.
    folder: Path  # For this run alone.

    @property
    def log(self) -> Path:
        return self.folder / "cbmc.log"

    def flags(self) -> list[str]:
        folders = [HERE, self.root, *sorted(self.root.glob("services/*/"))]
        folders += [self.root / "sdk", self.root / "sdk/include"]
        includes = [f"-I{folder}" for folder in folders]
        return ["-DCBMC", f"-DCNA_QUEUE_KIB={self.queue_kib}U", *includes]

    def prove(self, proof: Proof) -> Outcome:
        return read_outcome(self._run(proof, [], []))

    def refute(self, proof: Proof) -> str | None:
        """The first check that fails, if any. Its trace is in the log."""
        found = VIOLATION.search(
            self._run(proof, ["-DWITHOUT_COVER"], ["--stop-on-fail"])
        )
        return found[1] if found else None

    def _preprocess(self, proof: Proof, defines: list[str]) -> list[Path]:
        """CBMC has no -include, and its goto-cc cannot run on a recent glibc."""
        self.folder.mkdir(parents=True, exist_ok=True)
        command = ["gcc", "-E", *self.flags(), *proof.defines, *defines]
        if proof.prelude:
            command += ["-include", str(HERE / proof.prelude)]

        outputs = []
        for source in _expand(HERE, proof.harness) + _expand(self.root, proof.core):
            output = self.folder / f"{source.stem}.i"
            done = subprocess.run(
                [*command, source, "-o", output], capture_output=True, text=True
            )
            if done.returncode != 0:
                raise ProofError(done.stderr.strip())
            outputs.append(output)
        return outputs

    def _run(self, proof: Proof, defines: list[str], options: list[str]) -> str:
        command = [self.cbmc, *self._preprocess(proof, defines), *OPTIONS, *options]
        command += proof.options
        command += ["--function", f"prove_{proof.name}", "--unwind", str(proof.unwind)]

        for_loops = [
            f"{function}.{loop}:{bound}"
            for function, bound in proof.unwind_in.items()
            for loop in range(LOOPS_PER_FUNCTION)
        ]
        if for_loops:
            command += ["--unwindset", ",".join(for_loops)]

        limited = ["prlimit", f"--cpu={CPU_SECONDS}:", "--core=0", *command]
        with self.log.open("w") as log:
            done = subprocess.run(limited, stdout=log, stderr=log)
        if done.returncode == -signal.SIGXCPU:
            raise ProofError(f"no verdict in {CPU_SECONDS} s of CPU time")
        text = self.log.read_text(errors="replace")
        if done.returncode not in (EXIT_PROVED, EXIT_REFUTED):
            last_lines = "\n".join(text.splitlines()[-5:])
            raise ProofError(f"CBMC exited with {done.returncode}:\n{last_lines}")
        if missing := MISSING_BODY.search(text):
            raise ProofError(f"{missing[1]} is in neither the sources nor the model")
        return text

# SPDX-License-Identifier: BSD-3-Clause
"""The build cache: results keyed by their inputs, and trees to build them in.

An entry appears whole or not at all and never changes. A workspace persists
between builds, which makes them incremental and lets an interrupted one resume.
"""

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from build.paths import cache_root
from build.step import BuildError, Step, say
from build.trees import files_under

LAYOUT_VERSION = "v1"

Input = str | bytes | Path


def digest(inputs: Sequence[Input]) -> str:
    """A key for the inputs. A path counts by its contents, not its location."""
    key = hashlib.sha256()
    for item in inputs:
        for part in _parts(item):
            key.update(len(part).to_bytes(8, "big") + part)
    return key.hexdigest()[:16]


def _parts(item: Input) -> Iterator[bytes]:
    if isinstance(item, bytes):
        yield item
    elif isinstance(item, str):
        yield os.fsencode(item)
    elif item.is_relative_to(_area("entries")):
        # An entry's name already stands for its contents, which may be huge.
        yield os.fsencode(item.relative_to(_area("entries")))
    elif item.is_dir():
        for name in files_under(item):
            yield os.fsencode(name)
            yield (item / name).read_bytes()
    elif item.is_file():
        yield item.read_bytes()
    else:
        raise BuildError(f"the build needs {item}, which does not exist")


def cached(name: str, inputs: Sequence[Input], produce: Callable[[Step], None]) -> Path:
    """The folder that `produce` fills for these inputs, made at most once."""
    key = digest(inputs)
    label = f"{name}-{key}"
    entry = _area("entries") / label
    if entry.is_dir():
        return entry
    with _locked(f"entry-{label}", name):
        if not entry.is_dir():
            step = Step(name, _area("partial") / label, _area("logs") / f"{label}.log")
            _produce(step, produce)
            if digest(inputs) != key:
                # Edited during the build: the result may match neither key.
                entry = entry.with_name(f"{label}-once-{time.time_ns()}")
            step.out.rename(entry)
    return entry


def _produce(step: Step, produce: Callable[[Step], None]) -> None:
    _empty_folder(step.out)
    step.log.write_bytes(b"")
    say(f"[{step.name}] started")
    began = time.monotonic()
    try:
        produce(step)
    except BaseException:
        shutil.rmtree(step.out, ignore_errors=True)
        raise
    say(f"[{step.name}] done in {time.monotonic() - began:.0f} s")


@contextmanager
def scratch_step(name: str) -> Iterator[Step]:
    """A step for work whose results are not cached."""
    with _locked(f"scratch-{name}", name):
        step = Step(name, _area("partial") / name, _area("logs") / f"{name}.log")
        _empty_folder(step.out)
        step.log.write_bytes(b"")
        yield step
        shutil.rmtree(step.out)


@contextmanager
def workspace(
    name: str,
    inputs: Sequence[Input],
    prepare: Callable[[Path], None] | None = None,
) -> Iterator[Path]:
    """Lock a folder that persists. `prepare` fills it once, from empty."""
    label = f"{name}-{digest(inputs)}"
    folder = _area("work") / label
    prepared = _area("work") / f"{label}.prepared"
    with _locked(f"work-{label}", name):
        if not (prepared.exists() and folder.is_dir()):
            prepared.unlink(missing_ok=True)
            _empty_folder(folder)
            if prepare:
                prepare(folder)
            prepared.touch()
        yield folder


@contextmanager
def _locked(label: str, name: str) -> Iterator[None]:
    with (_area("locks") / label).open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"[{name}] waiting for another build that is working on this")
            fcntl.flock(lock, fcntl.LOCK_EX)
        # If we are killed, a compiler that runs on keeps the lock until it ends.
        os.set_inheritable(lock.fileno(), True)
        try:
            yield
        finally:
            fcntl.flock(lock, fcntl.LOCK_UN)


def _area(name: str) -> Path:
    folder = cache_root() / LAYOUT_VERSION / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BuildError(
            f"cannot create the cache {folder}: {error.strerror}. "
            "Set CNA_CACHE to a folder that you can write."
        ) from error
    return folder


def _empty_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()

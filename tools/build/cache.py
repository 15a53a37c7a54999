# SPDX-License-Identifier: BSD-3-Clause
"""The build cache: results keyed by their inputs, and trees to build them in.

An entry appears whole or not at all and never changes. A workspace persists
between builds, which makes them incremental and lets an interrupted one resume.
Both last until build.eviction finds them unused.
"""

import fcntl
import hashlib
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from build import eviction
from build.paths import cache_area, cache_root
from build.step import BuildError, Step, say
from build.trees import files_under, write_if_changed

Input = str | bytes | Path

# For each entry that is being made, all that its making has used so far.
_needs: ContextVar[tuple[set[Path], ...]] = ContextVar("needs", default=())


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
    elif item.is_relative_to(cache_area("entries")):
        # An entry's name already stands for its contents, which may be huge.
        yield os.fsencode(item.relative_to(cache_area("entries")))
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
    entry, needs = _item("entries", label), _item("needs", label)
    if not entry.is_dir():
        with _locked(f"entry-{label}", name):
            if not entry.is_dir():
                with _listing_needs(needs):
                    out = _produce(name, label, produce)
                if digest(inputs) != key:
                    # Edited during the build: the result may match neither key.
                    entry = _item("entries", f"{label}-once-{time.time_ns()}")
                out.rename(entry)
    if needs.exists():
        _use(*(cache_root() / line for line in needs.read_text().splitlines()))
    return entry


@contextmanager
def _listing_needs(file: Path) -> Iterator[None]:
    """An entry may point into a workspace, so what made it lasts as long as it."""
    used: set[Path] = set()
    outer = _needs.set((*_needs.get(), used))
    try:
        yield
    finally:
        _needs.reset(outer)
    names = sorted(f"{item.relative_to(cache_root())}\n" for item in used)
    write_if_changed(file, "".join(names))


def _produce(name: str, label: str, produce: Callable[[Step], None]) -> Path:
    step = _new_step(name, label)
    say(f"[{step.name}] started")
    began = time.monotonic()
    try:
        produce(step)
    except BaseException:
        shutil.rmtree(step.out, ignore_errors=True)
        raise
    say(f"[{step.name}] done in {time.monotonic() - began:.0f} s")
    return step.out


def _new_step(name: str, label: str) -> Step:
    step = Step(name, _item("partial", label), _item("logs", f"{label}.log"))
    _empty_folder(step.out)
    step.log.write_bytes(b"")
    return step


@contextmanager
def scratch_step(name: str) -> Iterator[Step]:
    """A step for work whose results are not cached."""
    with _locked(f"scratch-{name}", name):
        step = _new_step(name, name)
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
    folder = _item("work", label)
    prepared = _item("work", f"{label}.prepared")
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
    with _item("locks", label).open("w") as lock:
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


def _item(area: str, name: str) -> Path:
    """A place in the cache that is safe from eviction while this process lives."""
    item = cache_area(area) / name
    _use(item)
    return item


def _use(*items: Path) -> None:
    eviction.keep(*items)
    for used in _needs.get():
        used.update(items)


def _empty_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir()

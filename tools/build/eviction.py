# SPDX-License-Identifier: BSD-3-Clause
"""Delete from the cache what went unused on the last KEPT_DAYS working days.

A working day is one on which the cache was used, so a holiday evicts nothing.
Each has a file in days/, and its first process does the evicting. Every process
locks the file of the day on which it began, and whatever was used since a locked
day stays. So a running build or board loses nothing, however long it runs.
"""

import fcntl
import functools
import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from build.paths import CHECKOUT, cache_area, cache_root
from build.step import say

KEPT_DAYS = 14
AREAS = ("entries", "locks", "logs", "needs", "partial", "work")
# CNA_CACHE may name a folder whose sources/ and venvs/ hold the user's own too.
_OUR_NAME = re.compile(r"[0-9a-f]{16}|retired\.\w+")


def keep(*items: Path) -> None:
    """Note a use of these files or folders. Call this before looking for them."""
    _join(cache_root())
    with _locked(cache_area("used")):
        for item in items:
            _mark_used(item)


@functools.cache
def _join(root: Path) -> None:
    """Lock today's file for the life of this process, and evict if it is new."""
    today = cache_area("days") / time.strftime("%Y-%m-%d", time.gmtime())
    with _locked(cache_area("used")):
        is_first = not today.exists()
        fcntl.flock(os.open(today, os.O_CREAT, 0o644), fcntl.LOCK_SH)
        # This very program may be running from the cache.
        for home in (Path(sys.prefix).resolve(), CHECKOUT):
            if home.is_relative_to(root):
                _mark_used(home)
        evicted = _set_old_items_aside(root) if is_first else []
    # Others need not wait for this, and the next day finishes it if we are killed.
    for item in evicted:
        if item.is_dir():
            shutil.rmtree(item, ignore_errors=True)
        else:
            item.unlink(missing_ok=True)


def _set_old_items_aside(root: Path) -> list[Path]:
    oldest_kept = _forget_old_days()
    if oldest_kept is None:
        return []
    items = [item for area in AREAS for item in cache_area(area).iterdir()]
    evicted = _set_aside([*items, *_ours_in(root / "sources")], oldest_kept)
    # tools/setup/venv.sh holds this lock while it installs or touches one.
    with (
        suppress(BlockingIOError, FileNotFoundError),
        _locked(root / "venv.lock", wait=False),
    ):
        linked = (root / "venv").resolve().name
        unlinked = [venv for venv in _ours_in(root / "venvs") if venv.name != linked]
        evicted += _set_aside(unlinked, oldest_kept)
    for mark in cache_area("used").iterdir():
        if _time_of(mark) < oldest_kept:
            mark.unlink()
    if evicted:
        say(f"[cache] deleting what the last {KEPT_DAYS} working days did not use")
    return evicted


def _ours_in(folder: Path) -> list[Path]:
    return [item for item in folder.glob("*") if _OUR_NAME.fullmatch(item.name)]


def _forget_old_days() -> int | None:
    """When the oldest day that counts began, or None if there are too few."""
    days = sorted(cache_area("days").iterdir(), key=_time_of)
    if len(days) < KEPT_DAYS:
        return None
    with suppress(BlockingIOError):
        while len(days) > KEPT_DAYS:
            with _locked(days[0], wait=False):
                days.pop(0).unlink()
    return _time_of(days[0])


def _set_aside(items: list[Path], oldest_kept: int) -> list[Path]:
    """Rename the old ones, so that nobody finds one half deleted."""
    evicted = []
    for item in items:
        if max(_time_of(item), _time_of(_mark_of(item))) < oldest_kept:
            # A running build may have renamed or deleted it since it was listed.
            with suppress(FileNotFoundError):
                evicted.append(item.rename(item.parent / f"retired.{time.time_ns()}"))
    return evicted


def _mark_of(item: Path) -> Path:
    """A folder's own time will not do, since unpacking into it can set that."""
    return cache_area("used") / f"{item.parent.name}-{item.name}"


def _mark_used(item: Path) -> None:
    mark = _mark_of(item)
    # After `sudo make`, the old one belongs to root.
    mark.unlink(missing_ok=True)
    mark.touch()


def _time_of(path: Path) -> int:
    try:
        return path.lstat().st_mtime_ns
    except FileNotFoundError:
        return 0


@contextmanager
def _locked(path: Path, wait: bool = True) -> Iterator[None]:
    lock = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        # A child that another thread has forked may have it open too.
        fcntl.flock(lock, fcntl.LOCK_UN)
        os.close(lock)

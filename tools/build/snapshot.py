# SPDX-License-Identifier: BSD-3-Clause
"""Copy someone else's source tree into the cache, keyed by its contents.

Like git, this reads only the files whose status has changed since the last
time, and stores each content once, so a kernel's next snapshot takes seconds.
"""

import hashlib
import json
import os
import re
import shutil
import stat
import time
from collections.abc import Iterator
from pathlib import Path

from build.cache import cached, digest, workspace
from build.paths import cache_root
from build.step import Step
from build.trees import IGNORED_FOLDERS, write_if_changed

# Version control, quilt, and the links that Yocto leaves to its work folder.
NOT_SOURCE = IGNORED_FOLDERS | {".hg", ".svn", ".pc", "oe-workdir", "oe-logs"}
# A file this young could change again without its timestamps showing it.
SETTLE_NS = 2 * 10**9


def snapshot(name: str, origin: Path, products: re.Pattern[str]) -> Path:
    """A cache entry with the tree's sources, less what builds have left in it."""
    with workspace(f"{name}-files", []) as folder:
        store = _Store(folder, origin)
        files: dict[str, str] = {}
        links: dict[str, str] = {}
        for place, entry in _walk(origin, "", products, (origin,)):
            if target := _link_within(origin, place, entry):
                links[place] = target
            elif entry.is_file():
                files[place] = store.add(entry)
        store.save_index()

    def produce(step: Step) -> None:
        for parent in {place.rpartition("/")[0] for place in [*files, *links]}:
            (step.out / parent).mkdir(parents=True, exist_ok=True)
        for place, content in files.items():
            try:
                os.link(folder / content, step.out / place)
            except OSError:
                shutil.copy(folder / content, step.out / place)
        for place, target in links.items():
            (step.out / place).symlink_to(target)

    listing = json.dumps([files, links], sort_keys=True)
    return cached(f"{name}-supplied", [listing], produce)


def _walk(
    folder: Path, prefix: str, products: re.Pattern[str], above: tuple[Path, ...]
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All but folders, by relative name. Links that leave the tree are followed."""
    entries = {entry.name: entry for entry in os.scandir(folder)}
    if prefix and ".config" in entries and "source" in entries:
        return  # The output of `make O=folder`.
    for name, entry in entries.items():
        place = prefix + name
        # Kbuild keeps the command that made each file beside it.
        if name in NOT_SOURCE or f".{name}.cmd" in entries or products.fullmatch(place):
            continue
        if not entry.is_dir() or _link_within(above[0], place, entry):
            yield place, entry
            continue
        real = Path(entry.path).resolve() if entry.is_symlink() else folder / name
        if real != cache_root() and not any(p.is_relative_to(real) for p in above):
            yield from _walk(real, f"{place}/", products, (*above, real))


def _link_within(origin: Path, place: str, entry: os.DirEntry[str]) -> str | None:
    """For a link to a part of the tree, its target as a relative path."""
    if not entry.is_symlink():
        return None
    target = Path(os.path.realpath(entry.path))
    if not target.is_relative_to(origin):
        return None
    return os.path.relpath(target, (origin / place).parent)


class _Store:
    """Files named by their contents, and which of them each of a tree's was."""

    def __init__(self, folder: Path, origin: Path) -> None:
        self._folder = folder
        self._index = folder / f"index-{digest([str(origin)])}.json"
        self._settled = time.time_ns() - SETTLE_NS
        self._seen: dict[str, str] = {}
        self._known: dict[str, str] = {}
        if self._index.exists():
            self._known = json.loads(self._index.read_bytes())

    def add(self, entry: os.DirEntry[str]) -> str:
        s = entry.stat()
        status = f"{s.st_ino} {s.st_size} {s.st_mtime_ns} {s.st_ctime_ns} {entry.path}"
        content = self._known.get(status) or self._copy(Path(entry.path), s.st_mode)
        if s.st_ctime_ns < self._settled:
            self._seen[status] = content
        return content

    def save_index(self) -> None:
        write_if_changed(self._index, json.dumps(self._seen))

    def _copy(self, file: Path, mode: int) -> str:
        data = file.read_bytes()
        mode = 0o755 if mode & stat.S_IXUSR else 0o644
        content = f"{hashlib.sha256(data).hexdigest()}-{mode:o}"
        if not (self._folder / content).exists():
            draft = self._folder / "draft"
            draft.write_bytes(data)
            draft.chmod(mode)
            draft.replace(self._folder / content)
        return content

# SPDX-License-Identifier: BSD-3-Clause
"""What a device forgets in a reset, kept on this computer for the next run."""

import json
import os
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from urllib.parse import quote

from cna import documents
from cna.documents import Document, optional, required
from cna.errors import FileError
from cna.files import read_text
from cna.fleet.devices import Device

VERSION = 1
# Past this, someone has probably finished the job in another way.
LIFETIME_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Note:
    """How a device was found."""

    # As GET /v1/firewall had them. None if there were none, or they were lost.
    rules: Document | None = None
    on_the_network: bool = False
    # What `cna store` has read, and has yet to put back.
    unstored: Document | None = None
    # The image of the update that wrote it. That alone is not worth a note.
    sha256: str | None = field(default=None, compare=False)


class NoteFile:
    """Its methods raise FileError."""

    def __init__(self, device: Device, mac: str | None, name: str = "") -> None:
        # An address can pass to another device.
        self._mac = mac
        home = os.environ.get("XDG_STATE_HOME") or "~/.local/state"
        folder = os.path.expanduser(home)  # noqa: PTH111 (Path's raises without a home)
        stem = quote(name or device.label, safe="=")
        self._path = Path(folder, "cna", f"{stem}.json")

    def load(self) -> Note | None:
        if not os.path.lexists(self._path):
            return None
        try:
            entry = documents.parse(read_text(self._path))
            documents.check_version(entry, VERSION)
            age = time.time() - required(entry, "written", float)
            if age > LIFETIME_SECONDS or entry.get("mac") != self._mac:
                return None
            rules = optional(entry, "rules", dict)
            unstored = optional(entry, "unstored", dict)
            on_the_network = required(entry, "on_the_network", bool)
            return Note(rules, on_the_network, unstored, optional(entry, "sha256", str))
        except ValueError as error:
            raise FileError(self._path, f"is ignored: {error}") from error

    def save(self, note: Note) -> None:
        """An empty note leaves no file."""
        try:
            if note != Note():
                self._write(note)
            elif os.path.lexists(self._path):
                self._path.unlink(missing_ok=True)
        except OSError as error:
            problem = f"cannot be written: {error.strerror}"
            raise FileError(self._path, problem) from error

    def _write(self, note: Note) -> None:
        entry = {"version": VERSION, "written": time.time(), "mac": self._mac}
        folder = self._path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as file:
            json.dump(entry | asdict(note), file)
            file.flush()
            os.fsync(file)
        Path(file.name).replace(self._path)

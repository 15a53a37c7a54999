# SPDX-License-Identifier: BSD-3-Clause
"""The record of which device has which name. It is written before each is told."""

import contextlib
import csv
import fcntl
import os
import threading
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from cna import sheets
from cna.documents import Document
from cna.enrolment import values
from cna.enrolment.contact import Identity
from cna.enrolment.plan import Pattern, Place, Plan
from cna.errors import FileError
from cna.fleet import devices
from cna.fleet.devices import Device, Stage

PLANNED = {key: f"planned_{key}" for key in values.NETWORK_KEYS}
COLUMNS = (
    *("name", "address", "port", "serial", "mac", "linux_mac", "key_sha256"),
    *PLANNED.values(),
    *("state", "version"),
)
UNFINISHED = (Stage.SENT, Stage.HELD, Stage.HELD_QUARANTINED)


@dataclass(frozen=True)
class Entry:
    device: Device  # where it is once its settings are in force
    serial: str
    mac: str
    linux_mac: str
    network: Document
    stage: Stage

    @property
    def name(self) -> str:
        return self.device.name

    @cached_property
    def row(self) -> sheets.Row:
        device = self.device
        cells = (
            *(device.name, "" if device.host == device.name else device.host),
            *(str(device.port), self.serial, self.mac, self.linux_mac),
            device.key_sha256,
            *values.spelled(self.network).values(),
            *(self.stage, devices.INVENTORY_VERSION),
        )
        return dict(zip(COLUMNS, cells, strict=True))


class Inventory:
    """Jobs share it. Each change is on the disk when its method returns."""

    def __init__(self, path: Path, plan: Plan, pattern: Pattern | None) -> None:
        self.path = path
        self._plan, self._pattern = plan, pattern
        self._entries = _read(path) if path.exists() else {}
        self._lock = threading.RLock()

    def unfinished(self) -> list[Entry]:
        with self._lock:
            return [each for each in self._entries.values() if each.stage in UNFINISHED]

    def find(self, identity: Identity) -> Entry | None:
        """ValueError if the device is not the one that was recorded."""
        with self._lock:
            entry = self._entries.get(identity.serial)
            for each in self._entries.values():
                # Anyone can claim a serial, but only one chip has a key.
                if (each is entry) != (each.device.key_sha256 == identity.key_sha256):
                    shared = "serial" if each is entry else "key"
                    raise ValueError(
                        f"another device with its {shared} is {each.name} in "
                        f"{self.path}. One of the two is not what it says"
                    )
        if entry and entry.stage == Stage.RETIRED:
            raise ValueError(f"it is {entry.name}, which is retired in {self.path}")
        return entry

    def admit(self, identity: Identity, found_at: Device) -> Entry:
        """The entry of a new device. One that has had a name keeps it."""
        with self._lock:
            old = self.find(identity)
            place = self._plan.place_of(
                identity.serial, identity.mac, identity.linux_mac
            )
            if old and place and old.name != place.name:
                raise ValueError(
                    f"it is {place.name} in the plan, but {old.name} in {self.path}"
                )
            name = old.name if old else self._new_name(identity, place)
            network = place.network if place else old.network if old else {}
            device = devices.device_at(
                name,
                values.fixed_ip(network) or found_at.host,
                network.get("https_port", found_at.port),
            )
            return self.record(
                Entry(
                    replace(device, key_sha256=identity.key_sha256),
                    identity.serial,
                    identity.mac,
                    identity.linux_mac,
                    network,
                    old.stage if old else Stage.NAMED,
                )
            )

    def record(self, entry: Entry) -> Entry:
        with self._lock:
            entries = {**self._entries, entry.serial: entry}
            _write(self.path, [each.row for each in entries.values()])
            self._entries = entries
        return entry

    def _new_name(self, identity: Identity, place: Place | None) -> str:
        taken = {each.name for each in self._entries.values()}
        if place:
            name = place.name
        elif self._pattern:
            taken |= {each.name for each in self._plan.places.values()}
            name = self._pattern.name_for(identity.serial, identity.mac, taken)
        else:
            raise ValueError(
                f"the plan has no name for the serial {identity.serial}, or for the "
                f"MAC addresses {identity.mac} and {identity.linux_mac}"
            )
        if name in taken:
            raise ValueError(f"its name, {name}, is another device's")
        return name


@contextlib.contextmanager
def locked(path: Path) -> Iterator[None]:
    """Two runs would give out the same names. The inventory itself gets replaced."""
    real = path.resolve()
    with contextlib.ExitStack() as stack:
        try:
            lock = stack.enter_context(real.with_name(f".{real.name}.lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise FileError(path, "is in use by another `cna enroll`") from None
        except OSError as error:
            raise FileError(path, f"cannot be written: {error.strerror}") from error
        yield


def _read(path: Path) -> dict[str, Entry]:
    sheet = sheets.find(path, sheets.read(path), COLUMNS)
    if sheet is None:
        raise FileError(path, "exists, and lacks an inventory's headings")
    entries: dict[str, Entry] = {}
    names: set[str] = set()

    def take(row: sheets.Row) -> None:
        if any(cell for column, cell in row.items() if column not in COLUMNS):
            raise ValueError("a column of your own would be lost: keep it in a copy")
        entry = Entry(
            stage=devices.stage_of(row),
            device=devices.device_of(row),
            serial=values.serial(row["serial"]),
            mac=values.mac(row["mac"]),
            linux_mac=values.mac(row["linux_mac"]),
            network=values.network({key: row[each] for key, each in PLANNED.items()}),
        )
        if entry.serial in entries or entry.name in names:
            raise ValueError("its name or its serial is on an earlier line too")
        entries[entry.serial] = entry
        names.add(entry.name)

    sheet.read(take)
    return entries


def _write(path: Path, rows: list[sheets.Row]) -> None:
    """After a crash or a power cut, it is the old file or the new one."""
    real = path.resolve()
    draft = real.with_name(f".{real.name}.new")
    try:
        with draft.open("w", newline="", encoding="ascii", errors="replace") as file:
            writer = csv.DictWriter(file, COLUMNS, lineterminator="\n")
            writer.writeheader()
            # A spreadsheet would take bare digits, or 1554e451, for a number.
            writer.writerows({**row, "serial": f"0x{row['serial']}"} for row in rows)
            file.flush()
            os.fsync(file)
        draft.replace(real)
        folder = os.open(real.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
    except OSError as error:
        raise FileError(path, f"cannot be written: {error.strerror}") from error

# SPDX-License-Identifier: BSD-3-Clause
"""Which name and settings each device gets: from a table, or else a pattern."""

import difflib
import itertools
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path

from cna import sheets
from cna.documents import Document
from cna.enrolment import values
from cna.errors import FileError

COLUMNS = ("name", "serial", "mac", "prefix_length", *values.NETWORK_KEYS)
ALIASES = {
    **dict.fromkeys(("hostname", "host_name", "device_name"), "name"),
    **dict.fromkeys(("serial_number", "serial_no"), "serial"),
    **dict.fromkeys(("ip", "ip_address"), "address"),
    **dict.fromkeys(("prefix", "netmask", "subnet_mask", "mask"), "prefix_length"),
    **dict.fromkeys(("router", "default_gateway"), "gateway"),
    "mac_address": "mac",
    "vlan_id": "vlan",
    "port": "https_port",
}
FIELD = re.compile(r"\{(?:serial|mac|n(?::0[1-9])?)\}")


@dataclass(frozen=True)
class Place:
    name: str
    network: Document


@dataclass(frozen=True)
class Plan:
    # By serial or MAC address, which differ in form.
    places: dict[str, Place] = field(default_factory=dict)
    ignored_columns: list[str] = field(default_factory=list)

    def place_of(self, *identifiers: str) -> Place | None:
        found = [self.places[each] for each in identifiers if each in self.places]
        if any(place != found[0] for place in found):
            names = " and ".join(sorted({place.name for place in found}))
            raise ValueError(f"the plan has it twice, as {names}")
        return found[0] if found else None


@dataclass(frozen=True)
class Pattern:
    text: str

    def __post_init__(self) -> None:
        if re.search("[{}]", FIELD.sub("", self.text)):
            raise ValueError("it can hold only {n}, {n:04}, {serial} and {mac}")
        values.name(self.text.format(n=1, serial="a" * 16, mac="a" * 12))

    def name_for(self, serial: str, mac: str, taken: Container[str]) -> str:
        digits = mac.replace(":", "")
        for number in itertools.count(1):
            name = self.text.format(n=number, serial=serial, mac=digits).lower()
            if name not in taken or "{n" not in self.text:
                break
        return values.name(name)


def read_plan(path: Path) -> Plan:
    text = sheets.read(path)
    sheet = sheets.find(path, text, {"name", "serial"}, ALIASES)
    sheet = sheet or sheets.find(path, text, {"name", "mac"}, ALIASES)
    if sheet is None:
        raise FileError(path, "is not CSV with the headings name, and serial or mac")
    plan = Plan({}, [each for each in sheet.headings if each and each not in COLUMNS])
    absent = [each for each in COLUMNS if each not in sheet.headings]
    for column in plan.ignored_columns:
        if meant := difflib.get_close_matches(column, absent, 1, 0.8):
            raise FileError(path, f"has a column {column}. Did you mean {meant[0]}?")
    names: set[str] = set()

    def take(row: sheets.Row) -> None:
        place = Place(values.name(row["name"]), _network(row))
        identifiers = [
            read(row[key])
            for key, read in (("serial", values.serial), ("mac", values.mac))
            if row.get(key)
        ]
        if not identifiers:
            raise ValueError("it has neither a serial nor a mac")
        if place.name in names:
            raise ValueError(f"{place.name} is on an earlier line too")
        for each in identifiers:
            if each in plan.places:
                raise ValueError(f"{each} is on an earlier line too")
        names.add(place.name)
        plan.places.update(dict.fromkeys(identifiers, place))

    sheet.read(take)
    if not names:
        raise FileError(path, "lists no devices")
    return plan


def _network(row: sheets.Row) -> Document:
    address = row.get("address", "")
    prefix = sheets.plain_number(row.get("prefix_length", "").removeprefix("/"))
    if address.lower() in ("", values.DHCP):
        if prefix or row.get("gateway", "").lower() not in ("", values.NONE):
            raise ValueError("a prefix or a gateway needs a fixed address")
    elif prefix:
        row = {**row, "address": f"{address}/{prefix}"}
    return values.network(row)

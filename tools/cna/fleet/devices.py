# SPDX-License-Identifier: BSD-3-Clause
"""How a device is written: [NAME=]HOST[:PORT], a URL, or a row of an inventory."""

import re
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from cna import sheets
from cna.errors import FileError
from cna.lines import read_statements
from cna.names import is_host_name, is_ip_address

HTTPS_PORT = 443
INVENTORY_VERSION = "1"
SPELLING = re.compile(
    r"(?:(?P<name>[^=\s]+)\s*=\s*)?(?:https://)?"
    r"(?:\[(?P<ipv6>[^]]+)\]|(?P<host>[^:/=\s]+))(?::(?P<port>[0-9]{1,9}))?/?"
)


class Stage(StrEnum):
    """An inventory's `state`: how far `cna enroll` has come with a device."""

    NAMED = "named"
    SENT = "sent"
    HELD = "held"
    HELD_QUARANTINED = "held_quarantined"
    ENROLLED = "enrolled"
    RETIRED = "retired"


@dataclass(frozen=True)
class Device:
    """Reached at `host`, and verified to be `name`."""

    name: str
    host: str
    port: int
    label: str = field(compare=False)
    key_sha256: str = field(default="", compare=False)  # from an inventory

    @property
    def authority(self) -> str:
        """For the Host header."""
        return _with_port(self.name, self.port)

    @property
    def endpoint(self) -> str:
        return f"{self.host} port {self.port}"


def parse_device(text: str) -> Device:
    spelled = text.strip().lower()
    if "http://" in spelled:
        raise ValueError(f"{text!r}: the agent speaks only https")
    parts = SPELLING.fullmatch(spelled)
    if not parts:
        raise ValueError(
            f"{text!r} is not one device: write HOST, HOST:PORT or NAME=HOST"
        )
    host = _checked(parts["ipv6"] or parts["host"])
    name = _checked(parts["name"] or host)
    port = int(parts["port"] or HTTPS_PORT)
    if not 1 <= port <= 65535:
        raise ValueError(f"{text!r}: the port must be from 1 to 65535")
    label = _with_port(host, port)
    return Device(name, host, port, label if name == host else f"{name}={label}")


def read_devices(path: Path) -> list[Device]:
    """From a list with one a line, or from an inventory."""
    devices: list[Device] = []
    skipped: set[Stage] = set()

    def take(row: sheets.Row) -> None:
        if (stage := stage_of(row)) in (Stage.NAMED, Stage.RETIRED):
            skipped.add(stage)
        else:
            devices.append(device_of(row))

    # Only once, since it may be a pipe.
    text = sheets.read(path)
    if sheet := sheets.find(
        path, text, {"name", "address", "port", "state", "version"}
    ):
        sheet.read(take)
    else:
        read_statements(path, lambda line: devices.append(parse_device(line)), text)
    if not devices:
        problem = "lists no devices"
        if skipped:
            problem += f" that are enrolled: each is {' or '.join(sorted(skipped))}"
        if Stage.NAMED in skipped:
            problem += ". To certify a named one, run `cna enroll` on it again"
        raise FileError(path, problem)
    return devices


def device_at(name: str, host: str, port: int) -> Device:
    return parse_device(f"{name}={_with_port(host, port)}")


def stage_of(row: sheets.Row) -> Stage:
    if (version := sheets.plain_number(row["version"])) != INVENTORY_VERSION:
        raise ValueError(
            f"it is version {version!r}, and this cna reads version {INVENTORY_VERSION}"
        )
    if row["state"].lower() not in set(Stage):
        raise ValueError(f"{row['state']!r} is not a state: use {', '.join(Stage)}")
    return Stage(row["state"].lower())


def device_of(row: sheets.Row) -> Device:
    """With no address, it is reached by its name."""
    name = _checked(row["name"].lower())
    host = _checked(row["address"].lower()) if row["address"] else name
    port = sheets.number("port", row["port"], 65535) if row["port"] else HTTPS_PORT
    key = row.get("key_sha256", "").lower()
    return replace(device_at(name, host, port), key_sha256=key)


def _checked(host: str) -> str:
    host = host.removesuffix(".")
    if not (is_ip_address(host) or is_host_name(host)):
        raise ValueError(f"{host!r} is neither an IP address nor a host name")
    return host


def _with_port(host: str, port: int) -> str:
    bracketed = f"[{host}]" if ":" in host else host
    return bracketed if port == HTTPS_PORT else f"{bracketed}:{port}"

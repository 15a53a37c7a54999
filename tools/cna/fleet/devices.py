# SPDX-License-Identifier: BSD-3-Clause
"""How a device is written: [NAME=]HOST[:PORT], or an https:// URL."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from cna.errors import FileError
from cna.lines import read_statements
from cna.names import is_host_name, is_ip_address

HTTPS_PORT = 443
SPELLING = re.compile(
    r"(?:(?P<name>[^=\s]+)\s*=\s*)?(?:https://)?"
    r"(?:\[(?P<ipv6>[^]]+)\]|(?P<host>[^:/=\s]+))(?::(?P<port>[0-9]{1,9}))?/?"
)


@dataclass(frozen=True)
class Device:
    """Reached at `host`, and verified to be `name`."""

    name: str
    host: str
    port: int
    label: str = field(compare=False)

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
    devices: list[Device] = []
    read_statements(path, lambda line: devices.append(parse_device(line)))
    if not devices:
        raise FileError(path, "lists no devices")
    return devices


def _checked(host: str) -> str:
    host = host.removesuffix(".")
    if not (is_ip_address(host) or is_host_name(host)):
        raise ValueError(f"{host!r} is neither an IP address nor a host name")
    return host


def _with_port(host: str, port: int) -> str:
    bracketed = f"[{host}]" if ":" in host else host
    return bracketed if port == HTTPS_PORT else f"{bracketed}:{port}"

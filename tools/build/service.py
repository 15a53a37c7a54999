# SPDX-License-Identifier: BSD-3-Clause
"""The services that a firmware can be built with."""

from pathlib import Path

from build.paths import CHECKOUT
from build.step import BuildError

# The one service that runs in EL3. Every other is sandboxed.
LINKED = "echo"
AGENT = "agent"


def find(service: str | Path, apps: Path = CHECKOUT / "apps") -> Path:
    """The folder that SERVICE= means: a name under apps/, or else a path."""
    names = sorted(path.name for path in apps.glob("*") if path.is_dir())
    if service in names:
        return (apps / service).resolve()
    folder = Path(service)
    if folder.parts[:1] == ("~",):
        folder = folder.expanduser()
    is_name = isinstance(service, str) and "/" not in service
    if is_name or not folder.is_dir():
        raise BuildError(
            f"there is no service {str(service)!r}: "
            f"name one of {', '.join(names)}, or give the path of a folder"
        )
    if not any(folder.glob("*.[cS]")) and not (folder / "service.mk").exists():
        raise BuildError(f"there is no service in {folder}: it has no C file")
    return folder.resolve()


def check_is_agent(service: str | Path) -> None:
    if find(service) != find(AGENT):
        raise BuildError(
            f"update.firmware_key needs SERVICE={AGENT}: "
            f"{service} could neither receive a firmware nor confirm one"
        )

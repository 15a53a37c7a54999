# SPDX-License-Identifier: BSD-3-Clause
"""`cna manifest`: configure a firmware that is built already."""

import argparse
import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ipaddress import IPv4Address
from pathlib import Path

from cna import config, fdt
from cna.commands import Commands, add_command, add_group
from cna.config import manifest, slot
from cna.config.values import DEVICE
from cna.errors import CnaError, FileError
from cna.files import PUBLIC, write_new
from cna.output import printable

# More than the largest secure memory holds.
MAX_IMAGE_BYTES = 1 << 29
ADDRESSES = ("trusted.ip", "agent.gateway", "linux.strict_ip")


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "manifest", "give a firmware its configuration")

    parser = add_command(actions, "create", "compile a cna.toml, for make's MANIFEST=")
    parser.add_argument("config", metavar="CONFIG", type=Path)
    _add_out(parser, "the new manifest, a .dtb")
    parser.set_defaults(run=create)

    parser = add_command(actions, "embed", "copy a firmware, with a cna.toml in it")
    parser.add_argument("config", metavar="CONFIG", type=Path)
    parser.add_argument("firmware", metavar="BL31", type=Path, help="a .bin or .elf")
    _add_out(parser, "the new firmware")
    parser.set_defaults(run=embed)

    parser = add_command(actions, "show", "print a manifest, or a firmware's")
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.set_defaults(run=show)


def _add_out(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument(
        "-o", "--out", metavar="FILE", type=Path, required=True, help=meaning
    )


def create(arguments: argparse.Namespace) -> int:
    chosen = config.load(arguments.config)
    _write(arguments.out, manifest.compile_config(chosen), chosen)
    return 0


def embed(arguments: argparse.Namespace) -> int:
    chosen = config.load(arguments.config)
    with _reading(arguments.firmware) as image:
        built = slot.find(image)
    built.check(chosen)
    _write(arguments.out, manifest.embedded(image, chosen), chosen)
    return 0


def show(arguments: argparse.Namespace) -> int:
    with _reading(arguments.file) as data:
        blob = data if data.startswith(fdt.MAGIC) else slot.contents(data)
        if not any(blob):
            raise CnaError("it has no manifest yet. `cna manifest embed` adds one.")
        values = fdt.properties(blob)["/"] if blob.startswith(fdt.MAGIC) else {}
        if values.get("version") != manifest.VERSION.to_bytes(4, "big"):
            raise CnaError(f"it holds no manifest of version {manifest.VERSION}")
    for name, value in values.items():
        print(f"{printable(name):32}{_shown(name, value)}")
    return 0


@contextmanager
def _reading(path: Path) -> Iterator[bytes]:
    """The file's bytes. An error about them gets its name."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_IMAGE_BYTES)
        yield data
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    except CnaError as error:
        raise FileError(path, str(error)) from error


def _write(path: Path, data: bytes, chosen: config.Config) -> None:
    write_new({path: (data, PUBLIC)})
    print(f"{path}: {len(data)} bytes")
    for key in chosen.unfit_to_ship():
        print(f"warning: {key} is on. Never ship this image.", file=sys.stderr)


def _shown(name: str, value: bytes) -> str:
    if len(value) == 4:
        number = int.from_bytes(value, "big")
        return str(IPv4Address(number) if name in ADDRESSES else number)
    if len(value) > 6:
        return f"{len(value)} bytes, SHA-256 {hashlib.sha256(value).hexdigest()}"
    return value.hex(":") or (DEVICE if name in manifest.MACS else "none")

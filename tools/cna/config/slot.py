# SPDX-License-Identifier: BSD-3-Clause
"""The manifest's place in a bl31.bin or bl31.elf: mx8_manifest_slot.S."""

import struct
from dataclasses import dataclass

from cna.config.errors import ConfigError
from cna.config.model import Config
from cna.errors import CnaError

SIZE = 16384
PAGE_SIZE = 4096
MAGIC = b"CNA-slot"
LAYOUT = 1
MARKER = struct.Struct("<8sBBHI")
CAPACITY = SIZE - MARKER.size
# By the number in the marker.
SERVICES = ("echo", "agent", "another")


@dataclass(frozen=True)
class Slot:
    """Where it starts, and what the build fixed."""

    offset: int
    service: str
    secure_mib: int
    queue_kib: int

    def check(self, config: Config) -> None:
        """Raise ConfigError unless this firmware can run with these settings."""
        sizes = {
            "secure_mib": (config.memory.secure_mib, self.secure_mib),
            "queue_kib": (config.memory.queue_kib, self.queue_kib),
        }
        problems = [
            f"memory.{key}: is {wanted}, but the firmware was built with {built}. "
            f"Change it, or build with {key.upper()}={wanted}."
            for key, (wanted, built) in sizes.items()
            if wanted != built
        ]
        if problems:
            raise ConfigError(config.file, *problems)
        if self.service == "echo":
            config.check_echo()
        elif self.service == "agent":
            config.check_agent()


def find(image: bytes) -> Slot:
    offsets = range(0, len(image) - SIZE + 1, PAGE_SIZE)
    found = [at for at in offsets if image.startswith(MAGIC, at + CAPACITY)]
    if len(found) != 1:
        slots = f"{len(found)} slots" if found else "no slot"
        raise CnaError(
            f"it has {slots} for a manifest. "
            "Give the bl31.bin or bl31.elf that `make` writes."
        )
    [offset] = found
    _, layout, kind, *sizes = MARKER.unpack_from(image, offset + CAPACITY)
    if layout != LAYOUT or kind >= len(SERVICES):
        raise CnaError("its slot is of a later release. Use that release's `cna`.")
    return Slot(offset, SERVICES[kind], *sizes)


def contents(image: bytes) -> bytes:
    """With the zeros that follow the manifest."""
    offset = find(image).offset
    return image[offset : offset + CAPACITY]


def embed(image: bytes, blob: bytes) -> bytes:
    """The image with this in its slot, which need not be a valid manifest."""
    if len(blob) > CAPACITY:
        raise CnaError(f"the manifest has {len(blob)} bytes, and its slot {CAPACITY}")
    offset = find(image).offset
    return image[:offset] + blob.ljust(CAPACITY, b"\0") + image[offset + CAPACITY :]

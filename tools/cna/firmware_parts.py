# SPDX-License-Identifier: BSD-3-Clause
"""Configure a compiled BL31 and U-Boot as a firmware that takes firmware updates."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from cna import firmware_anchor, firmware_image, firmware_tree
from cna.config import Config, ConfigError, manifest, slot
from cna.errors import CnaError, FileError
from cna.firmware_tree import Trust, Version
from cna.kernel_image import ELF_MAGIC

U_BOOT_ADDRESS = 0x40200000

# _TEXT_BASE and _end_ofs, in U-Boot's arch/arm/cpu/armv8/start.S.
_U_BOOT_START = struct.Struct("<8xQQ")
# No program says what it is or can do, so each is known by text that it needs.
_PLATFORM = b"nitrogen8m\0"
_SPLS_BANNER = b"U-Boot SPL "
_AGENTS_ROUTE = b"/v1/firmware\0"
_U_BOOTS_PROPERTY = b"firmware-security-version\0"


@dataclass(frozen=True)
class Parts:
    bl31: bytes
    bl31_address: int
    u_boot: bytes


def check_config(config: Config) -> None:
    """The schema has seen to all that update.firmware_key needs."""
    for key in ("public_key", "firmware_key"):
        if not getattr(config.update, key):
            raise ConfigError(
                config.file,
                f"update.{key}: is missing, and firmware updates need it. "
                "Use the configuration of the devices.",
            )


def configured(bl31: Path, u_boot: Path, config: Config, version: Version) -> Parts:
    """Raises CnaError for what could not come up, or not be updated again."""
    check_config(config)
    with _reading(bl31, "BL31") as monitor:
        built = _check_bl31(monitor)
    built.check(config)
    monitor = manifest.embedded(monitor, config)
    with _reading(u_boot, "U-Boot") as loader:
        _check_u_boot(loader)
        loader = firmware_tree.configured(loader, Trust.of(config), version)
    # By check(), the configuration's secure memory is the one that BL31 was linked for.
    return Parts(monitor, config.secure_base, loader)


def anchored(spl: Path, config: Config, version: Version) -> bytes:
    with _reading(spl, "SPL") as program:
        return firmware_anchor.with_anchor(program, config, version.security)


def _check_bl31(bl31: bytes) -> slot.Slot:
    if slot.MAGIC not in bl31:
        raise CnaError("it has no slot for a manifest. Give CNA's bl31.bin.")
    built = slot.find(bl31)
    code = slot.embed(bl31, b"")
    if built.service != "agent":
        raise CnaError(
            "its service is not the agent, so nobody could confirm or replace it. "
            "Build it with SERVICE=agent."
        )
    if _AGENTS_ROUTE not in code:
        raise CnaError("it is truncated, or too old for firmware updates")
    if _PLATFORM not in code:
        raise CnaError("it is truncated, or not for PLAT=nitrogen8m")
    return built


def _check_u_boot(u_boot: bytes) -> None:
    code, _ = firmware_tree.split(u_boot)
    start = code.ljust(_U_BOOT_START.size)
    if _U_BOOT_START.unpack_from(start) != (U_BOOT_ADDRESS, len(code)):
        raise CnaError(f"it is not a u-boot.bin that runs at {U_BOOT_ADDRESS:#x}")
    if _U_BOOTS_PROPERTY not in code:
        raise CnaError("it is not CNA's, or is too old for firmware updates")


def _kind_of(data: bytes) -> str | None:
    if not data:
        return "empty"
    if data.startswith(ELF_MAGIC):
        return "an ELF file, and not the .bin"
    if firmware_image.is_firmware(data):
        return "a whole firmware image"
    if len(data) > firmware_image.MAX_BYTES:
        return f"oversized: a firmware slot holds {firmware_image.MAX_BYTES} bytes"
    return None


def _program_of(data: bytes) -> str | None:
    if slot.MAGIC in data:
        return "BL31" if _U_BOOTS_PROPERTY not in data else "a flash.bin or its FIT"
    if _SPLS_BANNER in data:
        return "SPL"
    return "U-Boot" if data[8:16] == U_BOOT_ADDRESS.to_bytes(8, "little") else None


@contextmanager
def _reading(path: Path, program: str) -> Iterator[bytes]:
    """The file's bytes. An error about them gets its name."""
    try:
        with path.open("rb") as file:
            data = file.read(firmware_image.MAX_BYTES + 1)
        if (found := _kind_of(data) or _program_of(data)) not in (None, program):
            raise CnaError(f"it is {found}")
        yield data
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from error
    except CnaError as error:
        raise FileError(path, f"cannot be used as {program}: {error}") from error

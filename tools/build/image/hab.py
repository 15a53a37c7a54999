# SPDX-License-Identifier: BSD-3-Clause
"""Prepare flash.bin for NXP's signing tool.

The layout is that of doc/imx/habv4/guides/mx8m_spl_secure_boot.txt in U-Boot.
"""

import struct
from dataclasses import dataclass
from pathlib import Path

from build.image import layout
from build.image.files import padded
from build.image.vendor import HDMI_SPACE

# CONFIG_SPL_LOAD_FIT_ADDRESS in boot/hab.config.
FIT_ADDRESS = 0x48000000
IVT_ALIGNMENT = 0x1000
CSF_SPACE = 0x2000

# Header, entry, the IVT's own address and the CSF's.
IVT = struct.Struct("<4sI12xII4x")
IVT_HEADER = b"\xd1\x00\x20\x41"
CSF_ROOM = CSF_SPACE - IVT.size


@dataclass(frozen=True)
class Part:
    """What one CSF signs, in memory and in flash.bin. The CSF follows it."""

    name: str
    address: int
    offset: int
    size: int

    @property
    def csf_offset(self) -> int:
        return self.offset + self.size


def with_ivt(fit: bytes) -> bytes:
    """The FIT, followed by its IVT and by room for the CSF that signs both."""
    signed = padded(fit, IVT_ALIGNMENT)
    address = FIT_ADDRESS + len(signed)
    ivt = IVT.pack(IVT_HEADER, address, address, address + IVT.size)
    return signed + ivt.ljust(CSF_SPACE, b"\0")


def parts(flash: bytes) -> tuple[Part, Part]:
    _, _, spl_address, spl_csf = IVT.unpack_from(flash, HDMI_SPACE)
    _, _, _, fit_csf = IVT.unpack_from(flash, len(flash) - CSF_SPACE)
    return (
        Part("SPL", spl_address, HDMI_SPACE, spl_csf - spl_address),
        Part("FIT", FIT_ADDRESS, layout.FLASH_FIT_OFFSET, fit_csf - FIT_ADDRESS),
    )


def signing_instructions(flash: Path) -> str:
    """Which bytes each of the two CSFs signs, and where it goes."""
    return "\n".join(
        f'{p.name}: Blocks = {p.address:#x} {p.offset:#x} {p.size:#x} "{flash}"\n'
        f"     Write its CSF at byte {p.csf_offset}."
        for p in parts(flash.read_bytes())
    )

# SPDX-License-Identifier: BSD-3-Clause
"""Firmware images for a lab board, sound or broken.

A broken one is the real firmware with a few bytes or one setting changed, so the
product has no hooks for it, and nothing is compiled.
"""

from collections.abc import Sequence
from pathlib import Path

from build import releases
from build.firmware import firmware
from build.image.trust import trust_of, u_boot_with
from build.service import AGENT
from cna import __version__, firmware_image
from cna.config import Config, slot
from cna.firmware_tree import Version
from cna.image_keys import key_name, load_private_key
from lab.errors import LabError

CONDUCTS = ("bl31_hangs", "bl31_panics", "u_boot_hangs", "silent")

# AArch64's `b .`
_LOOP = (0x14000000).to_bytes(4, "little")


def bl31_for(config: Config, root: Path, conduct: str | None = None) -> bytes:
    if conduct == "silent":
        # The agent listens where no operator looks for it.
        other_port = config.agent.https_port % 0xFFFF + 1
        config = config.derive({"agent.https_port": other_port})
    bl31 = firmware(config, root, AGENT).bin.read_bytes()
    if conduct == "bl31_panics":
        return slot.embed(bl31, b"This is not a manifest.")
    return hanging(bl31) if conduct == "bl31_hangs" else bl31


def hanging(program: bytes) -> bytes:
    return _LOOP + program[len(_LOOP) :]


def image(
    config: Config,
    root: Path,
    security_version: int,
    version: str | None,
    conduct: str | None,
    key: str | None,
    revokes: Sequence[str],
) -> bytes:
    """`key` and `revokes` are names of build.releases' keys."""
    if conduct not in (None, *CONDUCTS):
        raise LabError(f"the conduct is one of {', '.join(CONDUCTS)}, not {conduct!r}")
    named = Version(version or __version__, security_version)
    u_boot = u_boot_with(trust_of(config, AGENT), root, named)
    return firmware_image.pack(
        bl31_for(config, root, conduct),
        config.secure_base,
        hanging(u_boot) if conduct == "u_boot_hangs" else u_boot,
        key=load_private_key(releases.private_key_file(key)) if key else None,
        board=config.update.board,
        version=named.text,
        security_version=security_version,
        revokes=[key_name(releases.public_key(name)) for name in revokes],
    )

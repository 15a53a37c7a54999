# SPDX-License-Identifier: BSD-3-Clause
"""What the build's U-Boot accepts: public keys and a board's name."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from build import uboot
from build.paths import CHECKOUT
from build.service import LINKED
from cna import firmware_tree
from cna.config import Config
from cna.firmware_tree import DEFAULT_VERSION, Version
from cna.firmware_tree import Trust as Trust


def trust_of(config: Config, service: str | Path) -> Trust | None:
    """None if that firmware has no updates."""
    return Trust.of(config) if config.update.enabled and service != LINKED else None


def u_boot_with(
    trust: Trust | None, root: Path = CHECKOUT, version: Version = DEFAULT_VERSION
) -> bytes:
    return firmware_tree.configured(uboot.build(root).bin.read_bytes(), trust, version)


def is_trusted(image: bytes, trust: Trust) -> bool:
    """Whether U-Boot's verifier, built for the host, accepts signature and hashes."""
    _, keys = firmware_tree.split(u_boot_with(trust))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "keys.dtb").write_bytes(keys)
        (folder / "image.fit").write_bytes(image)
        tool = str(uboot.build().fit_check_sign)
        check = [tool, "-f", "image.fit", "-k", "keys.dtb"]
        return subprocess.run(check, cwd=folder, capture_output=True).returncode == 0

# SPDX-License-Identifier: BSD-3-Clause
"""The two FITs: the firmware that SPL loads, and the Linux that U-Boot loads."""

from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

from build import uboot
from build.image import layout
from build.image.files import read_input, run_tool
from build.image.trust import Trust, u_boot_with
from build.paths import CHECKOUT
from build.step import BuildError
from cna import fit
from cna.errors import CnaError
from cna.firmware_tree import DEFAULT_VERSION, Version
from cna.fit import Linux as Linux


def firmware_fit(
    bl31: Path,
    bl31_address: int,
    trust: Trust | None = None,
    root: Path = CHECKOUT,
    version: Version = DEFAULT_VERSION,
) -> bytes:
    source = Template((CHECKOUT / "boot/firmware.its").read_text()).substitute(
        u_boot_address=hex(layout.U_BOOT_ADDRESS), bl31_address=hex(bl31_address)
    )
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "bl31.bin").write_bytes(read_input(bl31, "BL31"))
        (folder / "u-boot.bin").write_bytes(u_boot_with(trust, root, version))
        (folder / "firmware.its").write_text(source)
        run_tool([uboot.build().mkimage, "-f", "firmware.its", "image.fit"], folder)
        return (folder / "image.fit").read_bytes()


def linux_fit(linux: Linux, release: fit.Release | None = None) -> bytes:
    try:
        # A bad part is named before U-Boot is built for its mkimage. Whatever the
        # release calls it, the board is a Nitrogen8M.
        fit.read_parts(linux)
        return fit.build(linux, uboot.build().mkimage, release)
    except CnaError as error:
        raise BuildError(str(error)) from error

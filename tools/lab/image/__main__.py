# SPDX-License-Identifier: BSD-3-Clause
"""Assemble flash.bin and an eMMC image for a real Nitrogen8M."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cna import config as configuration
from lab import initramfs
from lab.image import hab
from lab.image.devicetree import cna_dtb
from lab.image.fit import Linux
from lab.image.hardware import Firmware, Images, write_images
from lab.image.vendor import VendorFiles
from lab.upstream import linux
from lab.upstream.firmware import firmware
from lab.upstream.paths import BUILD, CHECKOUT
from lab.upstream.service import LINKED
from lab.upstream.step import BuildError, say


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="lab.image", description=__doc__)
    add = parser.add_argument
    add("--config", type=Path, default=CHECKOUT / "cna.toml")
    add("--service", default=LINKED, help="a name under apps/, or a folder")
    add("--vendor", type=Path, default=CHECKOUT / "vendor", help="NXP's files")
    add("--ranks", type=int, choices=(1, 2), default=2, help="of the board's DRAM")
    add("--hab", type=int, choices=(0, 1), default=0, help="1: ready to be signed")
    add("--kernel", type=Path, help="an arm64 Image (default: the lab's)")
    add("--dtb", type=Path, help="a .dtb or .dts (default: the Nitrogen8M's)")
    add("--initramfs", type=Path, help="(default: the lab's)")
    add("--rootfs", type=Path, help="the root partition's image (default: none)")
    add("--bootargs", default="console=ttymxc0,115200")
    add("--output", type=Path, default=BUILD / "nitrogen8m")
    return parser.parse_args()


def assemble(arguments: argparse.Namespace) -> Images:
    # The quick checks come before any build.
    vendor = VendorFiles(arguments.vendor)
    config = configuration.load(arguments.config)
    if arguments.kernel and not arguments.initramfs:
        raise BuildError("KERNEL needs INITRAMFS: the lab's holds the lab's modules")
    if arguments.hab and config.agent.development_key:
        raise BuildError(
            "HAB=1 needs agent.development_key = false: "
            "once signed, Linux could install this firmware at any time"
        )

    parts = Firmware(
        bl31=firmware(config, service=arguments.service).bin,
        bl31_address=config.secure_base,
        vendor=vendor,
        ranks=arguments.ranks,
        hab=bool(arguments.hab),
    )
    with TemporaryDirectory() as scratch:
        system = Linux(
            kernel=arguments.kernel or linux.kernel(),
            dtb=device_tree(arguments.dtb),
            initramfs=arguments.initramfs
            or initramfs.build(Path(scratch, "initramfs"), config),
            bootargs=arguments.bootargs,
        )
        images = write_images(arguments.output, parts, system, arguments.rootfs)

    if not arguments.initramfs:
        say("Note: the lab's initramfs gives a root shell to anyone on the console.")
    if config.echo.benchmark:
        say("Warning: echo.benchmark lets anyone on the wire make this board flood.")
    if arguments.service != LINKED:
        warn_about_keys(config.agent.development_key, bool(arguments.hab))
    if vendor.has_placeholder:
        say(f"DO NOT FLASH these images: {vendor.folder} holds placeholders.")
    return images


def warn_about_keys(development_key: bool, signed: bool) -> None:
    if development_key:
        say("Warning: the development key is public. Use it for evaluation only.")
        return
    say("Note: on a fused board, the first boot sets the eMMC's RPMB key for good.")
    if not signed:
        say("Warning: without HAB=1, Linux can get at the fused secret: docs/keys.md.")


def device_tree(given: Path | None) -> Path:
    if given is None:
        return cna_dtb()
    return cna_dtb(given) if given.suffix == ".dts" else given


def main() -> None:
    arguments = parse_arguments()
    try:
        images = assemble(arguments)
    except (BuildError, configuration.ConfigError) as error:
        sys.exit(f"make image: {error}")
    print(f"{images.flash}: for 33 KiB into the eMMC's boot partition 1")
    print(f"{images.emmc}: for the eMMC's user area")
    print(f"{images.slot}: for one boot slot alone")
    if arguments.hab:
        print(hab.signing_instructions(images.flash))


if __name__ == "__main__":
    main()

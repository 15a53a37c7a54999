# SPDX-License-Identifier: BSD-3-Clause
"""Assemble flash.bin and an eMMC image for a real Nitrogen8M."""

import argparse
import hashlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from build import initramfs, linux, sbom
from build.firmware import firmware
from build.image import factory, hab, hab_keys, hardware, layout, rootfs, uuu, versions
from build.image.devicetree import cna_dtb
from build.image.fit import Linux, linux_fit
from build.image.hab_keys import HabKeys
from build.image.hardware import SPACE_BESIDE_ROOT_MIB, Firmware, Images, write_images
from build.image.trust import Trust, trust_of
from build.image.vendor import ALL_FILES, VendorFiles
from build.paths import BUILD, CHECKOUT
from build.service import LINKED, check_is_agent
from build.step import BuildError, say
from cna import config as configuration
from cna import fit
from cna.config import Config
from cna.errors import CnaError

BOOTARGS = "console=ttymxc0,115200"
PARTS_OF_A_FIT = ("kernel", "dtb", "initramfs", "bootargs", "key", "security_version")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="build.image", description=__doc__)
    add = parser.add_argument
    add("--config", type=Path, default=CHECKOUT / "cna.toml")
    add("--service", default=LINKED, help="a name under apps/, or a folder")
    add("--vendor", type=Path, default=CHECKOUT / "vendor", help="NXP's files")
    add("--ranks", type=int, choices=(1, 2), default=2, help="of the board's DRAM")
    add("--hab", type=int, choices=(0, 1), help="1: ready to be signed")
    add("--hab-keys", type=Path, help="the folder of the keys to sign it with")
    add("--kernel", type=Path, help="an Image or Image.gz (default: the lab's)")
    add("--dtb", type=Path, help="a .dtb or .dts (default: the Nitrogen8M's)")
    add("--initramfs", type=Path, help="(default: the lab's)")
    add("--rootfs", type=Path, help="the root partition's image (default: none)")
    add("--emmc-mib", type=int, help="the user area's size, which ROOTFS must fit")
    add("--bootargs", help=f"(default: {BOOTARGS})")
    add("--fit", type=Path, help="slot A, ready-made by `cna image build`")
    add("--key", type=Path, help="signs slot A, if updates are on")
    add("--security-version", type=int, help="with --key (default: 1)")
    add("--output", type=Path, default=BUILD / "nitrogen8m")
    versions.add_options(parser)
    return parser.parse_args()


def assemble(arguments: argparse.Namespace, keys: HabKeys | None = None) -> Images:
    # The quick checks come before any build.
    vendor = VendorFiles(arguments.vendor)
    config = configuration.load(arguments.config)
    trust = trust_of(config, arguments.service)
    version = versions.chosen(arguments)
    if config.update.firmware_key:
        check_is_agent(arguments.service)
    check_slot_arguments(arguments, trust)
    check_parts(arguments.kernel, arguments.dtb)
    check_root(arguments.rootfs, arguments.emmc_mib)
    check_signing(arguments, config)
    for_hab = bool(arguments.hab or keys)

    slot = first_slot(arguments, config, trust)
    parts = Firmware(
        bl31=firmware(config, service=arguments.service).bin,
        bl31_address=config.secure_base,
        vendor=vendor,
        ranks=arguments.ranks,
        hab=for_hab,
        trust=trust,
        hab_keys=keys,
        config=config,
        version=version,
    )
    images = write_images(arguments.output, parts, slot, arguments.rootfs)
    vendors = [vendor.folder / name for name in ALL_FILES]
    loader = sbom.Loader(layout.FLASH_FIT_OFFSET, parts.spl(), vendors)
    sbom.write_beside(
        images.flash, config, arguments.service, version=version.text, loader=loader
    )

    if takes_the_labs_initramfs(arguments):
        say("Note: the lab's initramfs gives a root shell to anyone on the console.")
    if config.update.enabled and not trust:
        say("Warning: update.public_key has no effect on a linked-in service.")
    if config.echo.benchmark:
        say("Warning: echo.benchmark lets anyone on the wire make this board flood.")
    if for_hab and not config.lockdown.caam:
        say(
            "Warning: without lockdown.caam, this firmware lets Linux derive "
            "the secret of any part that is closed for the same HAB keys."
        )
    if trust and not config.update.firmware_key:
        say("Note: without update.firmware_key, no update can replace this firmware.")
    if arguments.service != LINKED:
        warn_about_keys(config, for_hab)
    if vendor.has_placeholder:
        say(f"DO NOT FLASH these images: {vendor.folder} holds placeholders.")
    return images


def check_signing(arguments: argparse.Namespace, config: Config) -> None:
    if arguments.hab_keys and arguments.hab == 0:
        raise BuildError("HAB_KEYS signs for secure boot, so leave out HAB=0")
    if (arguments.hab or arguments.hab_keys) and config.agent.development_key:
        raise BuildError(
            f"{'HAB=1' if arguments.hab else 'HAB_KEYS'} needs "
            "agent.development_key = false: "
            "once signed, Linux could install this firmware at any time"
        )


def check_slot_arguments(arguments: argparse.Namespace, trust: Trust | None) -> None:
    given = [name for name in PARTS_OF_A_FIT if getattr(arguments, name) is not None]
    if arguments.fit and given:
        raise BuildError(f"FIT is all of slot A, so leave out {given[0].upper()}")
    if arguments.kernel and not (arguments.initramfs or arguments.rootfs):
        raise BuildError(
            "KERNEL needs INITRAMFS or ROOTFS: "
            "the lab's initramfs holds the lab's modules"
        )
    if (
        arguments.kernel
        and not arguments.initramfs
        and "root=" not in (arguments.bootargs or "")
    ):
        raise BuildError(
            "with no INITRAMFS, BOOTARGS must name the root: "
            "root=PARTLABEL=root rootwait"
        )
    if trust and not (arguments.fit or arguments.key):
        raise BuildError(
            "with update.public_key, slot A must be signed: "
            "give FIT=FILE, made by `cna image build`, or KEY=FILE, the private key"
        )
    if not trust and (arguments.key or arguments.security_version is not None):
        raise BuildError(
            "KEY and SECURITY_VERSION need update.public_key and a sandboxed "
            "SERVICE, such as agent: this firmware would check no signature"
        )


def takes_the_labs_initramfs(arguments: argparse.Namespace) -> bool:
    return not (arguments.initramfs or arguments.kernel or arguments.fit)


def check_parts(kernel: Path | None, dtb: Path | None) -> None:
    try:
        if kernel:
            fit.read_kernel(kernel)
        if dtb and dtb.suffix != ".dts":
            fit.read_dtb(dtb)
    except CnaError as error:
        raise BuildError(str(error)) from error


def check_root(image: Path | None, emmc_mib: int | None) -> None:
    room = None
    if emmc_mib is not None:
        room = (emmc_mib - SPACE_BESIDE_ROOT_MIB) * layout.MIB
        if room <= 0:
            raise BuildError(f"EMMC_MIB must be more than {SPACE_BESIDE_ROOT_MIB}")
    if image:
        rootfs.check(image, room)


def first_slot(
    arguments: argparse.Namespace, config: Config, trust: Trust | None
) -> bytes:
    if arguments.fit:
        return factory.ready_made(arguments.fit, trust)
    release = None
    if trust:
        release = factory.release(arguments.key, arguments.security_version, trust)
    with TemporaryDirectory() as scratch:
        first_files = arguments.initramfs
        if takes_the_labs_initramfs(arguments):
            first_files = initramfs.build(Path(scratch, "initramfs"), config)
        system = Linux(
            kernel=arguments.kernel or linux.kernel(),
            dtb=device_tree(arguments.dtb),
            initramfs=first_files,
            bootargs=arguments.bootargs or BOOTARGS,
        )
        return linux_fit(system, release)


def warn_about_keys(config: Config, signed: bool) -> None:
    if config.agent.development_key:
        say("Warning: the development key is public. Use it for evaluation only.")
        return
    say(
        "Note: on a fused or closed board, "
        "the first boot sets the eMMC's RPMB key for good."
    )
    if signed:
        return
    if not config.agent.certificate:
        say("Warning: only a closed part has a secret of its own, so give HAB_KEYS.")
    else:
        say(
            "Warning: without HAB=1, Linux can get at the fused secret: "
            "docs/guide/provisioning.md."
        )


def device_tree(given: Path | None) -> Path:
    if given is None:
        return linux.stock_device_tree()
    return cna_dtb(given) if given.suffix == ".dts" else given


def main() -> None:
    arguments = parse_arguments()
    try:
        keys = hab_keys.load(arguments.hab_keys) if arguments.hab_keys else None
        images = assemble(arguments, keys)
    except (BuildError, CnaError) as error:
        sys.exit(f"make image: {error}")
    print(f"{images.flash}: for 33 KiB into the eMMC's boot partition 1")
    size = images.emmc.stat().st_size // layout.MIB
    print(f"{images.emmc}: for the eMMC's user area, of {size} MiB or more")
    print(f"{images.slot}: for one boot slot alone")
    print(f"{images.script(hardware.FLASH)}: has uuu write the first two")
    print(f"{images.script(hardware.MIGRATE)}: has uuu write only the first")
    digest = hashlib.sha256(images.recovery.read_bytes()).hexdigest()
    print(f"{images.recovery}: its firmware, which a device reports as\n    {digest}")
    print(f"{images.bill}: the first one's bill of materials")
    if keys:
        print(f"Signed under SRK {keys.srk_index + 1}. These two are PERMANENT:")
        print(f"{images.script(hardware.BURN)}: burns the SRK hash, as these do:")
        print(*(f"    {line}" for line in uuu.fuse_commands(keys.srk_hash)), sep="\n")
        print(f"{images.script(hardware.CLOSE)}: closes the part")
    elif arguments.hab:
        print(hab.signing_instructions(images.flash))


if __name__ == "__main__":
    main()

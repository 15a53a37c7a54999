# SPDX-License-Identifier: BSD-3-Clause
"""`cna image firmware` and `recovery`: configure a firmware that is built already."""

import argparse
import sys
from pathlib import Path

from cna import __version__, config, firmware_image, firmware_parts, fit
from cna.commands import Commands, add_command
from cna.commands.options import count
from cna.files import PUBLIC, check_new, write_new
from cna.firmware_release import Release
from cna.firmware_tree import Version


def add_to(actions: Commands) -> None:
    parser = add_command(actions, "firmware", "build and sign a firmware image")
    _add_parts(parser, "a device that has confirmed it refuses any with a lower one")
    signing = parser.add_mutually_exclusive_group(required=True)
    signing.add_argument(
        "--key", metavar="FILE", type=Path, help="a private key of update.firmware_key"
    )
    signing.add_argument(
        "--signer",
        metavar="PUB",
        type=Path,
        help="for a key in an HSM: write all but the signature, which you append",
    )
    parser.add_argument(
        "--revoke",
        metavar="PUB",
        type=Path,
        action="append",
        default=[],
        help="once the image is confirmed, this key signs no more; may be repeated",
    )
    _add_out(parser, "FILE", "the new image")
    parser.set_defaults(run=firmware)

    parser = add_command(
        actions, "recovery", "configure the parts of a flash.bin that you assemble"
    )
    parser.add_argument(
        "--spl", metavar="FILE", type=Path, required=True, help="u-boot-spl.bin"
    )
    _add_parts(parser, "a new device refuses any firmware with a lower one")
    _add_out(parser, "FOLDER", "for the three configured files")
    parser.set_defaults(run=recovery)


def _add_parts(parser: argparse.ArgumentParser, versions_effect: str) -> None:
    for flag, meaning in (
        ("--bl31", "bl31.bin, with the agent"),
        ("--u-boot", "u-boot.bin, as it was compiled"),
        ("--config", "the devices' cna.toml"),
    ):
        parser.add_argument(
            flag, metavar="FILE", type=Path, required=True, help=meaning
        )
    parser.add_argument(
        "--security-version",
        metavar="N",
        type=count(fit.MAX_SECURITY_VERSION, lowest=0),
        required=True,
        help=versions_effect,
    )
    parser.add_argument(
        "--version",
        metavar="TEXT",
        default=__version__,
        help="what the status calls this firmware (default: %(default)s)",
    )


def _add_out(parser: argparse.ArgumentParser, kind: str, meaning: str) -> None:
    parser.add_argument(
        "-o", "--out", metavar=kind, type=Path, required=True, help=meaning
    )


def firmware(arguments: argparse.Namespace) -> int:
    check_new([arguments.out])
    release = Release.checked(
        config.load(arguments.config),
        Version(arguments.version, arguments.security_version),
        arguments.key or arguments.signer,
        arguments.revoke,
        is_public=arguments.signer is not None,
    )
    image = release.image(arguments.bl31, arguments.u_boot)
    write_new({arguments.out: (image, PUBLIC)})
    if arguments.signer:
        print(f"Wrote {arguments.out}, which lacks its signature.")
        print("Sign all of it, by RSA PKCS #1 v1.5 with SHA-256, and append that.")
    else:
        print(f"Wrote {arguments.out}.")
        print(firmware_image.describe(image).summary())
    for warning in release.warnings():
        print(f"warning: {warning}", file=sys.stderr)
    return 0


def recovery(arguments: argparse.Namespace) -> int:
    chosen = config.load(arguments.config)
    version = Version(arguments.version, arguments.security_version)
    parts = firmware_parts.configured(arguments.bl31, arguments.u_boot, chosen, version)
    files = {
        "u-boot-spl.bin": firmware_parts.anchored(arguments.spl, chosen, version),
        "bl31.bin": parts.bl31,
        "u-boot.bin": parts.u_boot,
    }
    write_new({arguments.out / name: (data, PUBLIC) for name, data in files.items()})
    print(f"Wrote {', '.join(files)} in {arguments.out}.")
    print(
        f"Load BL31 at {parts.bl31_address:#x}, "
        f"and U-Boot at {firmware_parts.U_BOOT_ADDRESS:#x}."
    )
    for key in chosen.unfit_to_ship():
        print(f"warning: {key} is on. Never ship this image.", file=sys.stderr)
    return 0

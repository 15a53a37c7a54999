# SPDX-License-Identifier: BSD-3-Clause
"""`cna image`: signed images of Linux or the firmware, and the keys that sign them."""

import argparse
import json
import sys
from dataclasses import asdict
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import rsa

from cna import fdt, firmware_image, fit, fit_checks, passphrases, pki
from cna.commands import Commands, add_command, add_group, image_firmware
from cna.commands.options import count
from cna.errors import CnaError, FileError
from cna.files import PRIVATE, PUBLIC, check_new, write_new
from cna.image_keys import (
    KEY_BITS,
    RSA_EXPONENT,
    key_name,
    load_private_key,
    public_pem,
)
from cna.output import fields
from cna.update.image import Firmware, read_either

VERSION = 1


def add_to(commands: Commands) -> None:
    actions = add_group(commands, "image", "make signed images for `cna update`")

    parser = add_command(actions, "key", "make a signing key: NAME.key and NAME.pub")
    parser.add_argument("name", metavar="NAME", help="it may start with a folder")
    parser.add_argument(
        "--bits",
        type=int,
        choices=KEY_BITS,
        default=3072,
        help="of the RSA key (default: %(default)s)",
    )
    parser.add_argument(
        "--encrypt", action="store_true", help="ask for a passphrase for the new key"
    )
    parser.set_defaults(run=key)

    parser = add_command(actions, "build", "build and sign a Linux image, with mkimage")
    _add_build_options(parser)
    parser.set_defaults(run=build)

    image_firmware.add_to(actions)

    parser = add_command(actions, "show", "print what an image says of itself")
    parser.add_argument("file", metavar="FILE", type=Path)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.set_defaults(run=show)


def _add_build_options(parser: argparse.ArgumentParser) -> None:
    for flags, meaning, is_required in (
        (["--kernel"], "an arm64 Image or Image.gz", True),
        (["--dtb"], "the compiled device tree", True),
        (["--initramfs"], "a cpio archive, which may be compressed", False),
        (["--key"], "the private key, from `cna image key`", True),
        (["-o", "--out"], "the new image", True),
    ):
        parser.add_argument(
            *flags, metavar="FILE", type=Path, required=is_required, help=meaning
        )
    parser.add_argument(
        "--security-version",
        metavar="N",
        type=count(fit.MAX_SECURITY_VERSION, lowest=0),
        required=True,
        help="a device that has confirmed this image refuses any with a lower one",
    )
    parser.add_argument(
        "--board",
        metavar="NAME",
        default=fit.DEFAULT_BOARD,
        help="the devices' update.board (default: %(default)s)",
    )
    parser.add_argument(
        "--bootargs",
        metavar="TEXT",
        help="the kernel's command line (default: the device tree's)",
    )
    parser.add_argument(
        "--mkimage", metavar="PROGRAM", default="mkimage", help="(default: from $PATH)"
    )


def key(arguments: argparse.Namespace) -> int:
    pki.check_name(arguments.name.rpartition("/")[2])
    private, public = Path(f"{arguments.name}.key"), Path(f"{arguments.name}.pub")
    check_new([private, public])
    passphrase = passphrases.for_new(arguments.encrypt, passphrases.IMAGE_VARIABLE)
    new = rsa.generate_private_key(RSA_EXPONENT, arguments.bits)
    write_new(
        {
            private: (pki.key_pem(new, passphrase), PRIVATE),
            public: (public_pem(new.public_key()), PUBLIC),
        }
    )
    print(f"# Wrote {private} and {public}: the key {key_name(new.public_key())}.")
    print("# Devices boot whatever it signs: keep it offline.")
    print("# It may sign one kind of image. Set one of these in their cna.toml.")
    quoted = json.dumps(str(public.absolute()), ensure_ascii=False)
    # Scripts append the standard output to a cna.toml, which cannot have both.
    for use, setting, stream in (
        ("Linux, with `cna image build`", "public_key", sys.stdout),
        ("firmware, with `cna image firmware`", "firmware_key", sys.stderr),
    ):
        sys.stdout.flush()
        print(f"# To sign {use}:\n[update]\n{setting} = {quoted}", file=stream)
    return 0


def build(arguments: argparse.Namespace) -> int:
    check_new([arguments.out])
    passphrase = passphrases.for_existing(arguments.key, passphrases.IMAGE_VARIABLE)
    image = fit.build(
        fit.Linux(
            arguments.kernel, arguments.dtb, arguments.initramfs, arguments.bootargs
        ),
        arguments.mkimage,
        fit.Release(
            load_private_key(arguments.key, passphrase),
            arguments.board,
            arguments.security_version,
        ),
    )
    write_new({arguments.out: (image, PUBLIC)})
    print(f"Wrote {arguments.out}.")
    _print(fit.describe(image))
    return 0


def show(arguments: argparse.Namespace) -> int:
    image = read_either(arguments.file)
    if isinstance(image, Firmware):
        _show_firmware(image.description, arguments.json)
        return 0
    if "/images/atf" in fdt.properties(image.data):
        raise FileError(
            arguments.file,
            "it is a recovery firmware, and no update. "
            f"A device that runs it reports the SHA-256 {image.sha256}",
        )
    described = image.description
    if arguments.json:
        print(json.dumps({"version": VERSION, **asdict(described)}, indent=2))
    else:
        _print(described)
    try:
        if described.key_names:
            fit_checks.check_with_updates(image.data)
        else:
            fit_checks.check_without_updates(image.data)
    except CnaError as error:
        print(f"warning: {arguments.file} cannot boot: {error}", file=sys.stderr)
    return 0


def _show_firmware(described: firmware_image.Description, as_json: bool) -> None:
    # "version" is that of this JSON, as for a Linux.
    facts = {
        "firmware_version" if name == "version" else name: value
        for name, value in asdict(described).items()
    }
    document = {"version": VERSION, "kind": "firmware", **facts}
    print(json.dumps(document, indent=2) if as_json else described.summary())


def _print(described: fit.Description) -> None:
    kernel = "compressed" if described.compressed_kernel else "not compressed"
    facts = {
        "Board": described.board,
        "Security version": described.security_version,
        "Signed with key": ", ".join(described.key_names) or None,
        "Kernel": kernel,
        "Size": f"{described.size} bytes",
        "SHA-256": described.sha256,
    }
    print(fields(facts))

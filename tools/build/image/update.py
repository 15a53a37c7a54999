# SPDX-License-Identifier: BSD-3-Clause
"""`make firmware-image`: build the firmware, and sign it for `cna update`."""

import argparse
import sys
from pathlib import Path

from build import cli, sbom, uboot
from build.firmware import firmware
from build.image import versions
from build.image.files import replacing
from build.paths import BUILD
from build.service import AGENT, check_is_agent
from build.step import BuildError, say
from cna import config, firmware_image
from cna.firmware_release import Release

REQUIRED = {
    "firmware_key": "the private key's file",
    "firmware_security_version": "the lowest version that devices take after this one",
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make firmware-image", description=__doc__)
    add = parser.add_argument
    add("--config", type=Path, required=True)
    add("--service", default=AGENT)
    add("--firmware-key", type=Path)
    add("--revoke", type=Path, action="append", default=[])
    add("--output", type=Path, default=BUILD / "nitrogen8m")
    versions.add_options(parser)
    arguments = parser.parse_args()

    # The quick checks come before any build.
    for name, meaning in REQUIRED.items():
        if getattr(arguments, name) is None:
            raise BuildError(f"give {name.upper()}, {meaning}")
    check_is_agent(arguments.service)
    release = Release.checked(
        config.load(arguments.config),
        versions.chosen(arguments),
        arguments.firmware_key,
        arguments.revoke,
    )
    image = release.image(
        firmware(release.config, service=arguments.service).bin, uboot.build().bin
    )
    path = arguments.output / "firmware.img"
    with replacing(path) as file:
        file.write(image)
        path.with_name(path.name + sbom.SUFFIX).unlink(missing_ok=True)
    bill = sbom.write_beside(
        path, release.config, arguments.service, version=release.version.text
    )
    print(f"{bill}: the bill of materials")
    print(f"{path}: for `cna update`")
    print(firmware_image.describe(image).summary())
    for warning in release.warnings():
        say(f"Warning: {warning}")


if __name__ == "__main__":
    sys.exit(cli.run("make firmware-image", main, status_if_stopped=130))

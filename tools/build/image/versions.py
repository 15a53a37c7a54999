# SPDX-License-Identifier: BSD-3-Clause
"""FIRMWARE_VERSION and FIRMWARE_SECURITY_VERSION, which two targets take."""

import argparse

from build.step import BuildError
from cna.errors import CnaError
from cna.firmware_tree import DEFAULT_VERSION, Version
from cna.fit import MAX_SECURITY_VERSION


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--firmware-version", default=DEFAULT_VERSION.text)
    parser.add_argument("--firmware-security-version")


def chosen(arguments: argparse.Namespace) -> Version:
    number = arguments.firmware_security_version or str(DEFAULT_VERSION.security)
    if not number.isdecimal() or int(number) > MAX_SECURITY_VERSION:
        raise BuildError(
            f"FIRMWARE_SECURITY_VERSION must be from 0 to {MAX_SECURITY_VERSION}, "
            f"not {number!r}"
        )
    try:
        return Version(arguments.firmware_version, int(number))
    except CnaError as error:
        raise BuildError(f"FIRMWARE_VERSION: {error}") from error

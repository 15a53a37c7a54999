# SPDX-License-Identifier: BSD-3-Clause
"""The name under which scripts sign images of `board.system`."""

from build.releases import (
    ANNOUNCE,
    FACTORY_VERSION,
    FIRMWARE,
    OTHER,
    OURS,
    image,
    private_key_file,
    public_key,
    public_key_file,
    release,
    trusted_by_the_lab,
)

__all__ = [
    "ANNOUNCE",
    "FACTORY_VERSION",
    "FIRMWARE",
    "OTHER",
    "OURS",
    "image",
    "private_key_file",
    "public_key",
    "public_key_file",
    "release",
    "trusted_by_the_lab",
]

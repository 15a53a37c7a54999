# SPDX-License-Identifier: BSD-3-Clause
"""Signed images of a kernel that is only a header and noise."""

import functools
import random
import subprocess

from cryptography.hazmat.primitives.asymmetric import rsa

from cna import fit

KERNEL = bytes(0x38) + b"ARM\x64" + random.Random(1).randbytes(600_000)


@functools.cache
def signing_key(name):
    return rsa.generate_private_key(65537, 2048)


def write_linux(folder):
    (folder / "Image").write_bytes(KERNEL)
    subprocess.run(
        ["dtc", "-o", folder / "board.dtb"], input=b"/dts-v1/; / { };", check=True
    )
    return fit.Linux(folder / "Image", folder / "board.dtb", None, None)


def build(folder, version=2, board="nitrogen8m", key="ours"):
    release = fit.Release(key and signing_key(key), board, version)
    return fit.build(write_linux(folder), "mkimage", release)

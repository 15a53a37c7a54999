# SPDX-License-Identifier: BSD-3-Clause
"""Signed releases of the lab's Linux, under throw-away keys kept in the cache."""

from dataclasses import replace
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import rsa

from build.cache import cached
from build.image.fit import linux_fit
from build.step import Step
from cna import fit
from cna.image_keys import load_private_key, public_pem
from cna.pki import key_pem

FACTORY_VERSION = 1
# `cna update` takes a first frame for a sign of health, and the lab's Linux is silent.
ANNOUNCE = "lab.announce"

OURS, OTHER = "lab-signing-key", "lab-other-signing-key"
FIRMWARE = "lab-firmware-key"


def private_key_file(name: str = OURS) -> Path:
    def produce(step: Step) -> None:
        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        (step.out / "signing.pub").write_bytes(public_pem(key.public_key()))
        (step.out / "signing.key").write_bytes(key_pem(key, None))

    return cached(name, [], produce) / "signing.key"


def public_key_file(name: str = OURS) -> Path:
    return private_key_file(name).with_suffix(".pub")


def public_key(name: str = OURS) -> rsa.RSAPublicKey:
    return load_private_key(private_key_file(name)).public_key()


def trusted_by_the_lab() -> dict[str, Path]:
    """The setting that turns updates on."""
    return {"update.public_key": public_key_file()}


def firmware_trusted_by_the_lab() -> dict[str, Path]:
    """The setting that turns firmware updates on too."""
    return {"update.firmware_key": public_key_file(FIRMWARE)}


def release(
    security_version: int = FACTORY_VERSION,
    board: str = fit.DEFAULT_BOARD,
    key: str | None = OURS,
) -> fit.Release:
    """`key` is OURS, OTHER, which no lab board trusts, or None for no signature."""
    private = load_private_key(private_key_file(key)) if key else None
    return fit.Release(private, board, security_version)


def image(linux: fit.Linux, signed: fit.Release) -> bytes:
    """A FIT whose Linux shows `lab.release=VERSION` in /proc/cmdline."""
    marks = f"{ANNOUNCE} lab.release={signed.security_version}"
    bootargs = f"{linux.bootargs or ''} {marks}".strip()
    return linux_fit(replace(linux, bootargs=bootargs), signed)

# SPDX-License-Identifier: BSD-3-Clause
"""Make a firmware image that the devices of a configuration would take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey, RSAPublicKey

from cna import firmware_image, firmware_parts, passphrases
from cna.config import Config, update_keys
from cna.errors import CnaError, FileError
from cna.firmware_tree import Version
from cna.image_keys import key_name, load_private_key


@dataclass(frozen=True)
class Release:
    """With a public key, its owner is left to append the signature."""

    config: Config
    version: Version
    key: RSAPrivateKey | RSAPublicKey
    revokes: tuple[str, ...]

    @classmethod
    def checked(
        cls,
        config: Config,
        version: Version,
        key_file: Path,
        revoke_files: Sequence[Path] = (),
        *,
        is_public: bool = False,
    ) -> Self:
        firmware_parts.check_config(config)
        key = _only_key(key_file) if is_public else _private_key(key_file)
        signer = key_name(key.public_key() if isinstance(key, RSAPrivateKey) else key)
        if signer not in _names(config.update.firmware_key):
            is_linuxs = signer in _names(config.update.public_key)
            raise FileError(
                key_file,
                f"the key {signer} is not in update.firmware_key"
                + (". It signs Linux images." if is_linuxs else ""),
            )
        return cls(config, version, key, _revoked(revoke_files, signer, config))

    def image(self, bl31: Path, u_boot: Path) -> bytes:
        parts = firmware_parts.configured(bl31, u_boot, self.config, self.version)
        image = firmware_image.pack(
            parts.bl31,
            parts.bl31_address,
            parts.u_boot,
            key=self.key,
            board=self.config.update.board,
            version=self.version.text,
            security_version=self.version.security,
            revokes=self.revokes,
        )
        to_come = self.key.key_size // 8 if isinstance(self.key, RSAPublicKey) else 0
        if (size := len(image) + to_come) > firmware_image.MAX_BYTES:
            raise CnaError(
                f"the image would be oversized: it takes {size} bytes, "
                f"and a firmware slot holds {firmware_image.MAX_BYTES}"
            )
        return image

    def warnings(self) -> Iterator[str]:
        config = self.config
        for key in config.unfit_to_ship():
            yield f"{key} is on. Never ship this image."
        if not config.lockdown.caam:
            yield "without lockdown.caam, Linux can derive a closed part's secret."
        if config.agent.certificate and not config.agent.development_key:
            yield "the image holds agent.certificate, so it is for that device alone."
        for name in self.revokes:
            if name not in _names(config.update.firmware_key):
                yield (
                    f"the revoked key {name} is not in update.firmware_key. "
                    "Compare it with the firmware's keys in `cna status`."
                )


def _revoked(files: Sequence[Path], signer: str, config: Config) -> tuple[str, ...]:
    names = {key_name(key): file for file in files for key in _public_keys(file)}
    for name, file in names.items():
        if name == signer:
            raise FileError(
                file, f"the key {name} signs this image, which cannot revoke it"
            )
        if name in _names(config.update.public_key):
            raise FileError(
                file, f"the key {name} signs Linux images. Use `cna image-keys revoke`."
            )
    if len(names) > firmware_image.MAX_REVOKES:
        raise CnaError(
            f"an image can revoke {firmware_image.MAX_REVOKES} keys, not {len(names)}"
        )
    return tuple(names)


def _private_key(path: Path) -> RSAPrivateKey:
    passphrase = passphrases.for_existing(path, passphrases.IMAGE_VARIABLE)
    return load_private_key(path, passphrase)


def _only_key(path: Path) -> RSAPublicKey:
    key, *others = _public_keys(path)
    if others:
        raise FileError(path, "holds several keys. Give the signer's alone.")
    return key


def _public_keys(path: Path) -> tuple[RSAPublicKey, ...]:
    try:
        return update_keys.loaded(update_keys.public_keys(path))
    except ValueError as error:
        raise CnaError(str(error)) from error


def _names(pems: Sequence[bytes]) -> set[str]:
    return set(map(key_name, update_keys.loaded(pems)))

# SPDX-License-Identifier: BSD-3-Clause
"""A lab board's identity: throw-away CAs, an operator and a root secret.

The certificates are part of the firmware, so they are kept in the cache with it.
"""

import hashlib
import secrets
import shutil
import ssl
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from build.cache import Input, cached
from build.step import Step, say
from cna import passphrases, pki
from cna.config import Config
from cna.config.certificates import MAX_AUTHORITIES, authorities
from cna.config.values import DEVICE
from cna.device_key import SECRET_SIZE, device_key
from cna.files import PUBLIC, write_new
from lab.errors import LabError
from lab.tcp_host import LOOPBACK

# Public, and so fit only for an emulated board.
ROOT_SECRET = hashlib.sha256(b"the lab board's root secret").digest()

# Enrolment certifies only a name, and this is the one that leads to the forward.
ENROLLED_NAME = "localhost"
FLEET = {
    "trusted.mac": DEVICE,
    "linux.mac": DEVICE,
    "agent.dhcp": True,
    "agent.store": True,
    "lockdown.caam": True,
}

_OURS, _OTHER = "lab-ca", "lab-other-ca"
_BOARD_NAME = "lab-board"


@dataclass(frozen=True)
class Operator:
    ca: Path
    cert: Path
    key: Path


class Provisioned(NamedTuple):
    config: Config
    # What to fuse. A board with the development key needs nothing.
    root_secret: bytes | None
    operator: Operator


class Identity(NamedTuple):
    """`Board`'s arguments, and the CA's folder for `cna ca`."""

    settings: dict[str, Path]
    root_secret: bytes | None
    operator: Operator | None
    ca_dir: Path | None


def identity_for_scripts(config: Config, ca_dir: Path | None, out: Path) -> Identity:
    """Under the user's CA, or else the lab's. `out` is private and temporary."""
    if config.agent.certificate:
        say(
            "Note: agent.certificate is a real device's. This board has one of its "
            "own, which agent.ca in board.json verifies."
        )
    if ca_dir:
        return _under_users_ca(config, ca_dir, out)
    # A copy, since nothing may be written to the cache's entries.
    copy = out / "ca"
    copy.mkdir()
    for name in (pki.CA_CERTIFICATE, pki.CA_KEY):
        shutil.copy(operator().ca.with_name(name), copy)
    return Identity({}, None, None, copy)


def _under_users_ca(config: Config, ca_dir: Path, out: Path) -> Identity:
    if not (ca_dir / pki.CA_KEY).is_file():
        raise LabError(
            f"CA: {ca_dir} is not a folder with {pki.CA_CERTIFICATE} and {pki.CA_KEY}. "
            "For a CA whose key is elsewhere, set agent.operator_ca in CONFIG."
        )
    ca = (ca_dir / pki.CA_CERTIFICATE).absolute()
    trusted = _with_configured_cas(ca, config)
    passphrase = passphrases.for_existing(ca_dir / pki.CA_KEY, passphrases.CA_VARIABLE)
    # Not ROOT_SECRET, or anybody could pose as a device of this CA's.
    secret = None if config.agent.development_key else secrets.token_bytes(SECRET_SIZE)
    device = pki.device_certificate(
        pki.load_ca(ca_dir, passphrase),
        _BOARD_NAME,
        device_key(secret).public_key(),
        [LOOPBACK, config.trusted.ip],
    )
    write_new({out / "device.pem": (device, PUBLIC)})
    cert, key = pki.issue_operator(
        ca_dir, "lab-operator", out, ca_passphrase=passphrase
    )
    settings = {"agent.operator_ca": trusted, "agent.certificate": out / "device.pem"}
    return Identity(settings, secret, Operator(ca, cert, key), ca_dir)


def _with_configured_cas(ca: Path, config: Config) -> Path:
    """A file of `ca` and all that agent.operator_ca names."""
    if not config.agent.operator_ca:
        return ca
    try:
        every = list(dict.fromkeys([*authorities(ca), *config.agent.operator_ca]))
    except ValueError as error:
        raise LabError(f"CA: {error}") from error
    if len(every) > MAX_AUTHORITIES:
        full = f"agent.operator_ca has {MAX_AUTHORITIES} CAs, and no more fit"
        if ca != operator().ca:
            raise LabError(f"CA: {full}. Give the folder of one of them.")
        # Release 0.1.0 ran such a configuration.
        say(f"Warning: {full}. The lab's takes the place of the last.")
        every.pop()

    def produce(step: Step) -> None:
        (step.out / "cas.pem").write_text("".join(map(ssl.DER_cert_to_PEM_cert, every)))

    return cached("lab-cas", every, produce) / "cas.pem"


def provision(
    config: Config, root_secret: bytes | None = None, keep: Collection[str] = ()
) -> Provisioned:
    """Have the agent trust the lab's CA too. Keys named in `keep` stay as they are."""
    certified = None
    if not config.agent.development_key:
        certified = root_secret = root_secret or ROOT_SECRET
    ours = operator()
    settings: dict[str, Callable[[], object]] = {
        "agent.operator_ca": lambda: _with_configured_cas(ours.ca, config),
        "agent.certificate": lambda: device_certificate(certified, config.trusted.ip),
        "agent.prefix_length": lambda: config.lab.prefix_length,
    }
    changes = {key: value() for key, value in settings.items() if key not in keep}
    return Provisioned(config.derive(changes), root_secret, ours)


def for_a_fleet(config: Config, keep: Collection[str] = ()) -> Config:
    """With nothing in it that is one device's. It trusts the lab's CA too."""
    if config.agent.development_key:
        raise LabError("a fleet's image cannot have agent.development_key")
    given = {**config.given, **FLEET}
    given.pop("agent.certificate", None)
    fleet = Config.from_settings(config.file, given)
    return provision(fleet, keep=[*keep, "agent.certificate"]).config


def operator() -> Operator:
    return _operator_of(_OURS)


def stranger() -> Operator:
    """An operator of another CA, which no lab board trusts."""
    return _operator_of(_OTHER)


def device_certificate(root_secret: bytes | None, ip: str) -> Path:
    ca_folder = operator().ca.parent

    def produce(step: Step) -> None:
        addresses = [LOOPBACK, ip]
        file = step.out / "device.pem"
        pki.issue_device(ca_folder, _BOARD_NAME, root_secret, addresses, file)

    public_key = str(device_key(root_secret).public_key().public_numbers().x)
    inputs: list[Input] = [operator().ca.read_bytes(), public_key, ip]
    return cached("lab-device", inputs, produce) / "device.pem"


def _operator_of(ca_name: str) -> Operator:
    def produce(step: Step) -> None:
        pki.create_ca(step.out, ca_name)
        pki.issue_operator(step.out, "operator", step.out)

    folder = cached(ca_name, [Path(pki.__file__)], produce)
    return Operator(
        folder / pki.CA_CERTIFICATE, folder / "operator.pem", folder / "operator.key"
    )

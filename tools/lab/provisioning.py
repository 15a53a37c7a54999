# SPDX-License-Identifier: BSD-3-Clause
"""A lab board's identity: throw-away CAs, an operator and a root secret.

The certificates are part of the firmware, so they are kept in the cache with it.
"""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from build.cache import Input, cached
from build.step import Step
from cna import pki
from cna.config import Config
from cna.device_key import device_key
from lab.tcp_host import LOOPBACK

# Public, and so fit only for an emulated board.
ROOT_SECRET = hashlib.sha256(b"the lab board's root secret").digest()

_OURS, _OTHER = "lab-ca", "lab-other-ca"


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


def provision(
    config: Config, root_secret: bytes | None = None, keep: Collection[str] = ()
) -> Provisioned:
    """Have the agent trust the lab's CA. Keys named in `keep` stay as they are."""
    certified = None
    if not config.agent.development_key:
        certified = root_secret = root_secret or ROOT_SECRET
    ours = operator()
    settings = {
        "agent.operator_ca": ours.ca,
        "agent.certificate": device_certificate(certified, config.trusted.ip),
        "agent.prefix_length": config.lab.prefix_length,
    }
    changes = {key: value for key, value in settings.items() if key not in keep}
    return Provisioned(config.derive(changes), root_secret, ours)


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
        pki.issue_device(ca_folder, "lab-board", root_secret, addresses, file)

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

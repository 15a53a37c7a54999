# SPDX-License-Identifier: BSD-3-Clause
"""One emulated SoC, with the fuses that it has before it first runs."""

import hashlib
from dataclasses import dataclass

from cna.config import Config
from lab.errors import LabError

MAX_SERIAL = 2**32 - 1

_UNIQUE_ID_LOW = int.from_bytes(b"QEMU", "little")
_TRUSTED_MODE_AND_PRIBLOB_0 = bytes((2, 0))


@dataclass(frozen=True)
class Part:
    closed: bool = False
    serial: int = 1
    fused_mac: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.serial <= MAX_SERIAL:
            raise LabError(f"a serial is from 0 to {MAX_SERIAL}, not {self.serial}")

    @property
    def unique_id(self) -> int:
        return self.serial << 32 | _UNIQUE_ID_LOW

    def machine_properties(self) -> dict[str, str]:
        return {
            "closed": "on" if self.closed else "off",
            "serial": str(self.serial),
            "fused-mac": hex(self.fused_mac),
        }

    def own_secret(self, config: Config) -> bytes | None:
        """What this firmware gets from CAAM. Only of the model can that be known."""
        if not (self.closed and config.lockdown.caam):
            return None
        otpmk = hashlib.sha256(f"OTPMK {self.serial}".encode()).digest()
        return hashlib.sha256(otpmk + _TRUSTED_MODE_AND_PRIBLOB_0).digest()

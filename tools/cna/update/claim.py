# SPDX-License-Identifier: BSD-3-Clause
"""Who is updating a device, as it says. Problems are ValueErrors."""

from dataclasses import dataclass
from typing import Self

from cna.documents import Document, check_version, optional, required

VERSION = 1
PATH = "/v1/claim"


@dataclass(frozen=True)
class Claim:
    # None: there is no claim.
    operator: str | None
    sha256: str | None
    # Linux was on the network before, and nobody has quarantined it since.
    release: bool
    # At 0 it stops nobody.
    seconds_left: int

    @classmethod
    def read(cls, claim: Document) -> Self:
        check_version(claim, VERSION)
        return cls(
            optional(claim, "operator", str),
            optional(claim, "sha256", str),
            required(claim, "release", bool),
            required(claim, "expires_in_seconds", int),
        )

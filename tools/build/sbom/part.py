# SPDX-License-Identifier: BSD-3-Clause
"""A bill of materials as a tree, before it is SPDX."""

import hashlib
from dataclasses import dataclass, field
from urllib.parse import quote

from build.sbom.projects import PROJECTS, Project

AUTHORS = "The CNA authors"


@dataclass(frozen=True)
class Part:
    name: str
    version: str
    supplier: str | None = AUTHORS
    # SPDX's primaryPackagePurpose.
    purpose: str = "LIBRARY"
    project: Project | None = None
    # In place of the project's.
    licence: str | None = None
    licence_note: str | None = None
    purl: str | None = None
    cpes: tuple[str, ...] = ()
    file_name: str | None = None
    sha256: str | None = None
    origin: str | None = None
    comment: str | None = None
    parts: list["Part"] = field(default_factory=list)
    compiler: "Part | None" = None


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def release_of(name: str, version: str, supplier: str | None) -> Part:
    """A release of one of PROJECTS, with the names that scanners know it by."""
    project = PROJECTS[name]
    return Part(
        name,
        version,
        supplier,
        project=project,
        purl=f"pkg:generic/{name}@{quote(version, safe='')}",
        cpes=tuple(f"cpe:2.3:{each}:{version}{':*' * 7}" for each in project.products),
    )

# SPDX-License-Identifier: BSD-3-Clause
"""Write a tree of parts as SPDX 2.3 in JSON, once the SPDX validator accepts it."""

import hashlib
import io
import os
import re
import subprocess
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime

from spdx_tools.common.spdx_licensing import spdx_licensing  # type: ignore
from spdx_tools.spdx.model.actor import Actor, ActorType
from spdx_tools.spdx.model.checksum import Checksum, ChecksumAlgorithm
from spdx_tools.spdx.model.document import CreationInfo, Document
from spdx_tools.spdx.model.file import File
from spdx_tools.spdx.model.package import (
    ExternalPackageRef,
    ExternalPackageRefCategory,
    Package,
    PackagePurpose,
)
from spdx_tools.spdx.model.relationship import Relationship, RelationshipType
from spdx_tools.spdx.model.spdx_no_assertion import SpdxNoAssertion
from spdx_tools.spdx.spdx_element_utils import calculate_package_verification_code
from spdx_tools.spdx.writer.json.json_writer import write_document_to_stream

from build.firmware import VERSION_FILE
from build.paths import CHECKOUT
from build.sbom.part import AUTHORS, Part, sha256
from build.step import BuildError
from cna import __version__

DOCUMENT = "SPDXRef-DOCUMENT"
UNKNOWN = SpdxNoAssertion()


def text(top: Part, files: Mapping[str, bytes] | None = None) -> str:
    """`files` are those of `top`, if it is a folder."""
    digests = {name: sha256(content) for name, content in (files or {}).items()}
    created = _created()
    # Unique to what the document says, and the same whenever it says the same.
    identity = uuid.uuid5(uuid.NAMESPACE_OID, ascii((top, digests, created)))
    tool = Actor(ActorType.TOOL, f"cna-{__version__}")
    document = Document(
        CreationInfo(
            spdx_version="SPDX-2.3",
            spdx_id=DOCUMENT,
            name=f"{top.name} {top.version}",
            document_namespace=identity.urn,
            creators=[_organization(AUTHORS), tool],
            created=created,
        )
    )
    package = _add(document, top, "SPDXRef")
    _relate(document, DOCUMENT, RelationshipType.DESCRIBES, package.spdx_id)
    if files:
        _add_files(document, package, files)
    stream = io.StringIO()
    try:
        write_document_to_stream(document, stream, validate=True)
    except ValueError as error:
        raise BuildError(f"the bill of materials is not valid: {error}") from error
    return stream.getvalue() + "\n"


def _add(document: Document, part: Part, within: str) -> Package:
    name = f"{within}-{re.sub('[^A-Za-z0-9.]', '-', part.name)}"
    # BL31 may hold two TF-As: the user's, and Debian's for the service's C library.
    while any(package.spdx_id == name for package in document.packages):
        name += "-again"
    package = _package(part, name)
    document.packages.append(package)
    for inner in part.parts:
        _relate(
            document,
            name,
            RelationshipType.CONTAINS,
            _add(document, inner, name).spdx_id,
        )
    if part.compiler:
        compiler = _add(document, part.compiler, name)
        _relate(document, compiler.spdx_id, RelationshipType.BUILD_TOOL_OF, name)
    return package


def _package(part: Part, name: str) -> Package:
    project, kinds = part.project, ExternalPackageRefCategory
    licence = part.licence or (project.licence if project else None)
    references = [(kinds.PACKAGE_MANAGER, "purl", part.purl)] if part.purl else []
    references += [(kinds.SECURITY, "cpe23Type", cpe) for cpe in part.cpes]
    return Package(
        spdx_id=name,
        name=part.name,
        version=part.version,
        # Debian's addresses do not last, and the builder's mirror is private.
        download_location=UNKNOWN,
        files_analyzed=False,
        file_name=part.file_name,
        checksums=[_checksum("SHA256", part.sha256)] if part.sha256 else [],
        supplier=_organization(part.supplier) if part.supplier else UNKNOWN,
        originator=_organization(project.maker) if project else None,
        homepage=project.homepage if project else None,
        source_info=part.origin,
        license_declared=spdx_licensing.parse(licence) if licence else UNKNOWN,
        license_comment=part.licence_note,
        comment=part.comment,
        external_references=[ExternalPackageRef(*each) for each in references],
        primary_package_purpose=PackagePurpose[part.purpose],
    )


def _add_files(
    document: Document, package: Package, files: Mapping[str, bytes]
) -> None:
    for number, (name, content) in enumerate(files.items(), 1):
        # SPDX demands SHA-1.
        checksums = [_checksum("SHA1", hashlib.sha1(content).hexdigest())]
        checksums += [_checksum("SHA256", sha256(content))]
        file = File(f"./{name}", f"SPDXRef-file-{number}", checksums)
        document.files.append(file)
        _relate(document, package.spdx_id, RelationshipType.CONTAINS, file.spdx_id)
    package.files_analyzed = True
    package.verification_code = calculate_package_verification_code(document.files)


def _relate(document: Document, one: str, how: RelationshipType, other: str) -> None:
    document.relationships.append(Relationship(one, how, other))


def _checksum(algorithm: str, value: str) -> Checksum:
    return Checksum(ChecksumAlgorithm[algorithm], value)


def _organization(name: str) -> Actor:
    return Actor(ActorType.ORGANIZATION, name)


def _created() -> datetime:
    """The time of the sources, so that building them again gives the same file."""
    seconds = os.environ.get("SOURCE_DATE_EPOCH") or _time_of_sources()
    try:
        return datetime.fromtimestamp(int(seconds), UTC).replace(tzinfo=None)
    except (ValueError, OverflowError, OSError):
        raise BuildError(
            f"SOURCE_DATE_EPOCH: {seconds!r} is not a time in seconds since 1970"
        ) from None


def _time_of_sources() -> str | float:
    if (CHECKOUT / ".git").exists():
        query = ["git", "log", "-1", "--no-show-signature", "--format=%ct"]
        done = subprocess.run(query, cwd=CHECKOUT, capture_output=True, check=False)
        if done.returncode == 0:
            return done.stdout.decode()
    return (CHECKOUT / VERSION_FILE).stat().st_mtime

# SPDX-License-Identifier: BSD-3-Clause
"""An upstream tree as a part: where it came from, and the copies that it bundles."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from build.sbom import notices
from build.sbom.compiled import Used
from build.sbom.part import Part, release_of, sha256
from build.sbom.projects import COPIES, PROJECTS, Copy
from build.sources import download
from build.step import BuildError

DEBIAN = "Debian"


def part_for(used: Used) -> Part:
    if used.supplied_version:
        part = replace(
            release_of(used.pin.package, used.supplied_version, supplier=None),
            origin="A tree that the builder supplied, which may differ from the "
            "release that its Makefile names.",
        )
    else:
        part = _from_debian(used)
    own, copies = dict(used.files), []
    for copy in COPIES.get(part.name, ()):
        files = {name: own.pop(name) for name in [*own] if name.startswith(copy.place)}
        if _sources(files):
            copies.append(_with_files(_copy_in(part, copy, used.tree), files))
    return replace(_with_files(part, own), parts=copies)


def _from_debian(used: Used) -> Part:
    """By the tarballs, since another release stands in for a pin that is gone."""
    pin, tarballs = used.pin, download(used.pin)
    tarball = next(tarballs.glob("*.orig.tar.*"))
    if not (named := re.search(r"_(\d+(\.\d+)*)", tarball.name)):
        raise BuildError(f"cannot tell the version of {tarball.name}")
    part = replace(
        release_of(pin.package, named[1], DEBIAN),
        file_name=tarball.name,
        sha256=sha256(tarball.read_bytes()),
    )
    source = f"Debian {pin.suite}'s source package {pin.package}"
    if not pin.debian_sha256:
        # No purl of Debian's: a scanner would take Debian's fixes as applied.
        source += f" {pin.version}" if part.sha256 == pin.upstream_sha256 else ""
        return replace(part, origin=f"The upstream tarball of {source}, unpatched.")

    patches = next(tarballs.glob("*.debian.tar.*"))
    version = patches.name.partition("_")[2].partition(".debian.tar.")[0]
    series = (used.tree / "debian/patches/series").read_text()
    applied = re.findall(r"^[ \t]*([^#\s]+)", series, re.MULTILINE)
    return replace(
        part,
        purl=f"pkg:deb/debian/{pin.package}@{quote(version, safe='')}"
        f"?arch=source&distro={pin.suite}",
        origin=f"{source} {version}, with the patches of {patches.name} "
        f"(SHA-256 {sha256(patches.read_bytes())}): {' '.join(applied)}",
    )


def _copy_in(host: Part, copy: Copy, tree: Path) -> Part:
    supplier = PROJECTS[host.name].maker
    if copy.version and (version := _find(tree, *copy.version)):
        part = release_of(copy.project, version, supplier)
    else:
        # A CPE with no version would match every advisory.
        part = Part(
            copy.project,
            f"as in {host.name} {host.version}",
            supplier,
            project=PROJECTS[copy.project],
            purl=f"pkg:generic/{copy.project}",
        )
    origin = f"{copy.place} in {host.name}, which may have changed or fixed it."
    return replace(part, origin=origin)


def _find(tree: Path, name: str, pattern: str) -> str | None:
    found = re.search(pattern, (tree / name).read_text(errors="replace"))
    return found[1] if found else None


def _with_files(part: Part, files: Mapping[str, str]) -> Part:
    tags = "; ".join(sorted(notices.licences(files)))
    return replace(
        part,
        licence_note=f"The files' own tags: {tags}" if tags else None,
        comment=f"Compiled: {' '.join(_sources(files)) or 'only headers'}",
    )


def _sources(files: Mapping[str, str]) -> list[str]:
    return [name for name in files if name.endswith((".c", ".S"))]

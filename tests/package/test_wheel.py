# SPDX-License-Identifier: BSD-3-Clause
"""What `pip install` gives, from the wheel, the sdist and a git URL."""

import io
import re
import tarfile
import zipfile
from email.parser import BytesParser

import pytest
from outside_world import files_in, install, run

from cna import __version__

SPDX_TAG = re.compile(rb"SPDX-License-Identifier: +(\([\w.+ -]+\)|\w[\w.+-]+)")


def members(archive):
    with zipfile.ZipFile(archive) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def sources_in(wheel):
    return members(io.BytesIO(members(wheel)["cna/sources.zip"]))


def package_in(venv):
    [folder] = venv.glob("lib/*/site-packages/cna")
    return {k: v for k, v in files_in(folder).items() if "__pycache__" not in k}


def test_just_the_tracked_files_are_packed(repository, wheel):
    tracked = run(["git", "ls-files"], repository).splitlines()
    assert sources_in(wheel) == {n: (repository / n).read_bytes() for n in tracked}
    assert "cna/notes.py" not in members(wheel)
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as sdist:
        names = {name.partition("/")[2] for name in sdist.getnames()}
    assert names == {*tracked, "PKG-INFO"}


def test_every_program_starts_as_a_script(repository, wheel):
    """The archive has no modes, so that is how `cna demo` tells them."""
    listing = run(["git", "ls-files", "--stage"], repository)
    programs = re.findall(r"^100755 .*\t(.*)", listing, re.MULTILINE)
    scripts = [name for name, text in sources_in(wheel).items() if text[:2] == b"#!"]
    assert "tools/setup/venv.sh" in programs
    assert set(programs) <= set(scripts)


def test_the_metadata_names_every_licence_in_the_wheel(wheel):
    content, folder = members(wheel), f"cna-{__version__}.dist-info"
    metadata = BytesParser().parsebytes(content[f"{folder}/METADATA"])
    tags = {
        tag.decode().replace("GPL-2.0+", "GPL-2.0-or-later")
        for text in sources_in(wheel).values()
        for tag in SPDX_TAG.findall(text)
    }
    tags = {re.sub(r"GPL-2\.0(?!-)", "GPL-2.0-only", tag) for tag in tags}
    assert set(metadata["License-Expression"].split(" AND ")) == tags
    texts = b"".join(
        content[f"{folder}/licenses/{n}"] for n in metadata.get_all("License-File")
    )
    for title in (b"BSD 3-Clause License", b"GNU GENERAL PUBLIC", b"MIT License"):
        assert title in texts


def test_only_cna_and_cryptography_are_installed(wheel, installed):
    top = {name.partition("/")[0] for name in members(wheel)}
    assert top == {"cna", f"cna-{__version__}.dist-info"}
    records = installed.glob("lib/*/site-packages/*.dist-info")
    names = {record.name.partition("-")[0] for record in records}
    assert names - {"cffi", "pycparser", "typing_extensions"} == {"cna", "cryptography"}


def test_the_command_works_in_any_folder(repository, installed, tmp_path):
    def cna(*arguments):
        cache = str(tmp_path / "cache")
        return run([installed / "bin/cna", *arguments], tmp_path, CNA_CACHE=cache)

    assert cna("--version") == f"cna {__version__}\n"
    assert "is valid" in cna("config", "check", repository / "cna.toml")
    cna("ca", "create", "ca")
    assert b"BEGIN CERTIFICATE" in (tmp_path / "ca/ca.pem").read_bytes()
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize("kind", ["sdist", pytest.param("git", marks=pytest.mark.long)])
def test_other_sources_install_the_same(kind, repository, wheel, installed, tmp_path):
    sdist = next(wheel.parent.glob("*.tar.gz"))
    source = sdist if kind == "sdist" else f"git+{repository.as_uri()}"
    install(source, tmp_path / "venv", "--no-deps", "--no-compile", "--no-cache-dir")
    assert package_in(tmp_path / "venv") == package_in(installed)
    assert (tmp_path / "venv/bin/cna").exists()

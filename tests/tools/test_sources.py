# SPDX-License-Identifier: BSD-3-Clause
"""The real apt, against a small signed archive in a temporary folder."""

import hashlib
import io
import os
import subprocess
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from build import apt
from build.pins import Pin
from build.sources import source_tree
from build.step import BuildError

FIX = "--- a/hello.c\n+++ b/hello.c\n@@ -1 +1 @@\n-{version}\n+fixed\n"


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def checksum_line(path, folder):
    return f" {sha256(path)} {path.stat().st_size} {path.relative_to(folder)}\n"


def write_tarball(path, files):
    with tarfile.open(path, "w:gz") as tarball:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tarball.addfile(member, io.BytesIO(text.encode()))
    return path


class Mirror:
    def __init__(self, root, gpg):
        self.root, self.gpg = root, gpg
        self.suite = root / "dists/stable"
        self.index = self.suite / "main/source/Sources"
        self.index.parent.mkdir(parents=True)

    def publish(self, version):
        """Add hello `version`-1, and return the pin for it."""
        upstream = write_tarball(
            self.root / f"hello_{version}.orig.tar.gz",
            {"hello/hello.c": f"{version}\n", "hello/README": ""},
        )
        debian = write_tarball(
            self.root / f"hello_{version}-1.debian.tar.gz",
            {
                "debian/patches/series": "# Security\nfix.patch\n",
                "debian/patches/fix.patch": FIX.format(version=version),
            },
        )
        with self.index.open("a") as index:
            index.write(
                f"Package: hello\nBinary: hello\nVersion: {version}-1\nDirectory: .\n"
                f"Checksums-Sha256:\n{checksum_line(upstream, self.root)}"
                f"{checksum_line(debian, self.root)}\n"
            )
        release = (
            "Suite: stable\nComponents: main\nDate: Wed, 01 Jan 2025 00:00:00 UTC\n"
            f"SHA256:\n{checksum_line(self.index, self.suite)}"
        )
        (self.suite / "InRelease").write_bytes(self.gpg("--clearsign", text=release))
        pin = Pin("hello", "stable", f"{version}-1", "1.", sha256(upstream))
        self.debian_sha256 = sha256(debian)
        return pin


@pytest.fixture(scope="module")
def gpg():
    # A short path, because the agent's socket goes in it.
    with tempfile.TemporaryDirectory() as home:
        env = {**os.environ, "GNUPGHOME": home}

        def gpg(*arguments, text=""):
            command = ["gpg", "--batch", "--quiet", "--passphrase=", *arguments]
            return subprocess.check_output(command, input=text.encode(), env=env)

        gpg("--quick-generate-key", "test archive", "ed25519")
        yield gpg
        subprocess.run(["gpgconf", "--kill", "gpg-agent"], env=env, check=True)


@pytest.fixture
def mirror(gpg, empty_cache, monkeypatch):
    # Not tmp_path: under root, apt reads these as its own unprivileged user.
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        root.chmod(0o755)
        (root / "key.gpg").write_bytes(gpg("--export"))
        monkeypatch.setattr(apt, "KEYRING", str(root / "key.gpg"))
        monkeypatch.setenv("CNA_DEBIAN_MIRROR", root.as_uri())
        yield Mirror(root, gpg)


def hello(pin):
    return (source_tree(pin) / "hello.c").read_text().strip()


def test_the_pinned_version_is_preferred_and_then_needs_no_mirror(mirror):
    pin = mirror.publish("1.0")
    mirror.publish("1.1")
    assert hello(pin) == "1.0"
    (mirror.suite / "InRelease").unlink()
    assert hello(pin) == "1.0"


def test_debians_patches_are_applied_when_pinned(mirror):
    pin = mirror.publish("1.0")
    assert hello(replace(pin, debian_sha256=mirror.debian_sha256)) == "fixed"


def test_one_file_can_be_unpacked_alone(mirror):
    tree = source_tree(replace(mirror.publish("1.0"), only="hello.c"))
    assert [path.name for path in tree.iterdir()] == ["hello.c"]


@pytest.mark.parametrize("checksum", ["upstream_sha256", "debian_sha256"])
def test_a_wrong_checksum_is_refused(mirror, empty_cache, checksum):
    pin = replace(mirror.publish("1.0"), **{checksum: "0" * 64})
    with pytest.raises(BuildError, match=r"expects 0{64}"):
        source_tree(pin)
    assert not list(empty_cache.rglob("*.tar.gz"))


def test_a_superseded_pin_moves_to_the_newest_release_that_is_served(mirror, capsys):
    pin = replace(mirror.publish("1.10"), version="1.0-1")
    for version in ("1.9", "1.11", "2.0"):
        mirror.publish(version)
    (mirror.root / "hello_1.11.orig.tar.gz").unlink()
    assert hello(pin) == "1.10"
    assert "no longer has hello 1.0-1. Using 1.10-1" in capsys.readouterr().err


def test_a_pin_that_is_listed_but_gone_moves_on_too(mirror):
    pin = mirror.publish("1.0")
    mirror.publish("1.1")
    (mirror.root / "hello_1.0.orig.tar.gz").unlink()
    assert hello(pin) == "1.1"


def test_another_series_never_stands_in(mirror):
    pin = replace(mirror.publish("2.0"), version="1.0-1")
    with pytest.raises(BuildError, match=r"(?s)versions are: 2\.0-1.*pins\.py"):
        source_tree(pin)


def test_an_archive_with_a_bad_signature_is_refused(mirror):
    pin = replace(mirror.publish("1.1"), version="1.0-1")
    signed = mirror.suite / "InRelease"
    signed.write_text(signed.read_text().replace("Wed, 01", "Thu, 02"))
    with pytest.raises(BuildError, match="not signed"):
        source_tree(pin)

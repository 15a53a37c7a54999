# SPDX-License-Identifier: BSD-3-Clause
"""Today's `cna` takes the release's options, and reads the files that it wrote."""

import json
import shutil
from pathlib import Path

import pytest
from cryptography import x509
from source_trees import TODAY

ARM64_HEADER = bytes(0x38) + b"ARM\x64"


def test_each_command_and_option_stays(release):
    script = Path(__file__).with_name("print_options.py")
    then, now = (
        set(tree.python(script).stdout.splitlines()) for tree in (release, TODAY)
    )
    assert "ca device --renew" in then
    assert then - now == set()


def test_a_configuration_means_what_it_did(release, site):
    for file in (release.root / "cna.toml", site / "gw-1.toml"):
        then, now = (
            tree.cna("config", "check", file).stdout for tree in (release, TODAY)
        )
        assert set(then.splitlines()) <= set(now.splitlines())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_rule_file_means_what_it_did(release, site, tmp_path, encoding):
    file = tmp_path / "site.rules"
    file.write_text((site / "site.rules").read_text(), encoding, newline="\r\n")
    then, now = (
        json.loads(tree.cna("firewall", "check", "--json", file).stdout)
        for tree in (release, TODAY)
    )
    assert then["rules"]
    assert now == then


def certificate(file):
    return x509.load_pem_x509_certificate(file.read_bytes())


def test_a_ca_folder_still_issues_and_renews(site, tmp_path):
    shutil.copytree(site / "ca", tmp_path / "ca")
    TODAY.cna("ca", "operator", "bob", cwd=tmp_path)
    TODAY.cna("ca", "device", "gw-1", "--renew", site / "gw-1.pem", cwd=tmp_path)
    bob, renewed = (certificate(tmp_path / name) for name in ("bob.pem", "gw-1.pem"))
    for issued in (bob, renewed):
        issued.verify_directly_issued_by(certificate(site / "ca/ca.pem"))
    assert renewed.public_key() == certificate(site / "gw-1.pem").public_key()


def test_the_development_key_is_the_same(release, site, tmp_path):
    for name, tree in (("then", release), ("now", TODAY)):
        options = ("--development-key", "--ca-dir", site / "ca")
        tree.cna("ca", "device", name, *options, cwd=tmp_path)
    then, now = (certificate(tmp_path / name) for name in ("then.pem", "now.pem"))
    assert now.public_key() == then.public_key()


def test_a_signed_image_is_read_and_built_as_it_was(release, site, tmp_path):
    (tmp_path / "Image").write_bytes(ARM64_HEADER + bytes(4096))
    (tmp_path / "board.dts").write_text("/dts-v1/; / { };")
    release.run("dtc", "-o", "board.dtb", "board.dts", cwd=tmp_path)
    for name, tree in (("then.fit", release), ("now.fit", TODAY)):
        tree.cna(
            *("image", "build", "--kernel=Image", "--dtb=board.dtb", "-o", name),
            *("--key", site / "signing.key", "--security-version=7"),
            "--bootargs=quiet",
            cwd=tmp_path,
        )
    then, now = (
        json.loads(tree.cna("image", "show", "--json", tmp_path / "then.fit").stdout)
        for tree in (release, TODAY)
    )
    assert then.items() <= now.items()
    # Devices name an image by its digest, so equal inputs must keep giving it.
    assert (tmp_path / "now.fit").read_bytes() == (tmp_path / "then.fit").read_bytes()

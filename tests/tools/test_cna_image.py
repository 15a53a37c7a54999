# SPDX-License-Identifier: BSD-3-Clause
"""`cna image`, with the system's mkimage."""

import hashlib
import json
import tomllib
from pathlib import Path

import pytest
import small_images
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from cna import fdt
from cna.config.update_keys import public_keys
from cna.image_keys import key_name

BUILD = ["image", "build", "--kernel=Image", "--dtb=board.dtb", "--key=keys/site.key"]
BUILD += ["--security-version=7", "-o", "new.fit"]


@pytest.fixture
def made_key(cna, tmp_path):
    small_images.write_linux(tmp_path)
    return lambda *options: cna("image", "key", "keys/site", "--bits=2048", *options)


def test_an_image_says_what_it_was_built_with(cna, made_key):
    assert f'public_key = "{Path("keys/site.pub").absolute()}"' in made_key().out
    assert Path("keys/site.key").stat().st_mode & 0o777 == 0o600
    assert public_keys(Path("keys/site.pub")) == (Path("keys/site.pub").read_bytes(),)
    Path("initrd").write_bytes(b"files")
    bootargs = 'quiet "$(x)" \\; };'
    built = cna(*BUILD, "--board=gw", "--initramfs=initrd", "--bootargs", bootargs)
    image = Path("new.fit").read_bytes()
    assert json.loads(cna("image", "show", "new.fit", "--json").out) == {
        "version": 1,
        "sha256": hashlib.sha256(image).hexdigest(),
        "size": len(image),
        "board": "gw",
        "security_version": 7,
        "key_names": [
            key_name(load_pem_public_key(Path("keys/site.pub").read_bytes()))
        ],
        "compressed_kernel": False,
    }
    assert built.out == "Wrote new.fit.\n" + cna("image", "show", "new.fit").out
    nodes = fdt.properties(image)
    assert nodes["/images/initramfs"]["data"] == b"files"
    chosen = fdt.properties(nodes["/images/fdt"]["data"])["/chosen"]
    assert chosen["bootargs"] == bootargs.encode() + b"\0"


def test_a_new_key_is_offered_for_either_use(made_key):
    run, file = made_key(), str(Path("keys/site.pub").absolute())
    assert tomllib.loads(run.out) == {"update": {"public_key": file}}
    assert tomllib.loads(run.err) == {"update": {"firmware_key": file}}


def test_a_signing_key_may_have_a_passphrase(cna, made_key, monkeypatch):
    assert "Set CNA_IMAGE_PASSPHRASE" in made_key("--encrypt").err
    monkeypatch.setenv("CNA_IMAGE_PASSPHRASE", "open sesame")
    assert made_key("--encrypt").status == 0
    monkeypatch.setenv("CNA_IMAGE_PASSPHRASE", "open barley")
    assert "the passphrase is wrong" in cna(*BUILD).err
    monkeypatch.setenv("CNA_IMAGE_PASSPHRASE", "open sesame")
    assert cna(*BUILD).status == 0


def test_no_key_or_image_is_overwritten(cna, made_key):
    made_key()
    cna(*BUILD)
    files = {
        path: path.read_bytes() for path in map(Path, ("keys/site.key", "new.fit"))
    }
    for again in (made_key(), cna(*BUILD, "--board=other")):
        assert (again.status, "already exists" in again.err) == (1, True)
    assert files == {path: path.read_bytes() for path in files}


@pytest.mark.parametrize(
    ("option", "status", "reason"),
    [
        ("--mkimage=absent", 1, "Install u-boot-tools"),
        ("--kernel=board.dtb", 1, "not an arm64 Image"),
        ("--key=keys/site.pub", 1, "is not a private key"),
        ('--board=a";', 1, "is not a board's name"),
        ("--security-version=4294967296", 2, "from 0 to 4294967295"),
    ],
)
def test_bad_input_makes_no_image(cna, made_key, option, status, reason):
    made_key()
    run = cna(*BUILD, option)
    assert (run.status, Path("new.fit").exists()) == (status, False)
    assert reason in run.err


def test_an_images_text_holds_no_control_characters(cna, tmp_path):
    image = small_images.build(tmp_path, board="abcdefg")
    Path("odd.fit").write_bytes(image.replace(b"abcdefg", b"a\x1b[2J\nz"))
    assert "Board:            a\\x1b[2J\\nz\n" in cna("image", "show", "odd.fit").out

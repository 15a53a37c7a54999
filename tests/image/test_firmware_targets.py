# SPDX-License-Identifier: BSD-3-Clause
"""`make image` and `make firmware-image` for devices that take firmware updates."""

import hashlib
import json
import struct
import subprocess

import pytest
from test_board_image import (
    FIT_OFFSET,
    agent_config,
    fdt_bytes,
    fdt_value,
    make_image,
)

from build import releases, uboot
from build.firmware import firmware
from build.image.vendor import VendorFiles
from build.lab_vendor import placeholder, write_vendor_files
from build.paths import CHECKOUT
from cna import config, firmware_tree
from cna.cli import main
from cna.image_keys import key_name
from lab import provisioning

VERSION = """1.2 "$(x)" `y` 'z' #"""
VERSIONS = {"FIRMWARE_VERSION": VERSION, "FIRMWARE_SECURITY_VERSION": 5}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_vendor_files(folder)
    (folder / "initramfs").write_bytes(placeholder("initramfs"))
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, "192.0.2.2")
    file = agent_config(folder, certificate)
    keys = f"""[update]
public_key = "{releases.public_key_file()}"
firmware_key = "{releases.public_key_file(releases.FIRMWARE)}"
"""
    file.write_text(file.read_text().replace("\n[update]\n", f"\n{keys}"))
    return folder


def make_flash(inputs, output, **more):
    variables = {"SERVICE": "agent", "CONFIG": inputs / "board.toml", "ROOTFS": None}
    variables |= {"KEY": releases.private_key_file(), **VERSIONS}
    return make_image(inputs, output, **variables | more)


def make_firmware(inputs, output, **more):
    variables = {"CONFIG": inputs / "board.toml", "OUTPUT": output, **VERSIONS}
    variables |= {"FIRMWARE_KEY": releases.private_key_file(releases.FIRMWARE), **more}
    words = (f"{name}={value}" for name, value in variables.items() if value)
    return subprocess.run(
        ["make", "firmware-image", *words], cwd=CHECKOUT, capture_output=True, text=True
    )


def in_the_bill(file):
    """The version and the digest by which a fleet is searched."""
    packages = json.loads(file.read_text())["packages"]
    [package] = (each for each in packages if each["name"] == "cna-firmware")
    return package["versionInfo"], package["checksums"][0]["checksumValue"]


@pytest.fixture(scope="module")
def made(inputs, tmp_path_factory):
    output = tmp_path_factory.mktemp("out")
    results = [make_flash(inputs, output), make_firmware(inputs, output)]
    assert [result.returncode for result in results] == [0, 0], results
    (output / "printed").write_text("".join(result.stdout for result in results))
    return output


def test_spl_gets_the_firmware_key_and_the_recoverys_version(made):
    spl = (made / "flash.bin.DO-NOT-FLASH").read_bytes()[:FIT_OFFSET]
    _, anchor = spl.split(b"CNA SPL anchor 1")
    key = releases.public_key(releases.FIRMWARE)
    assert anchor.startswith(struct.pack("<4I32s", 0, 5, 30, 1, b"nitrogen8m"))
    assert anchor[48:56].hex() == key_name(key)
    assert anchor[64:].startswith(key.public_numbers().n.to_bytes(256))


def test_the_recovery_firmwares_digest_is_printed_and_in_the_bill(made, capsys):
    recovery = (made / "recovery.itb.DO-NOT-FLASH").read_bytes()
    fit = (made / "flash.bin.DO-NOT-FLASH").read_bytes()[FIT_OFFSET:]
    assert recovery == fit[: int.from_bytes(fit[4:8])]
    digest = hashlib.sha256(recovery).hexdigest()
    assert digest in (made / "printed").read_text()
    assert in_the_bill(made / "flash.bin.DO-NOT-FLASH.spdx.json") == (VERSION, digest)
    assert main(["image", "show", str(made / "recovery.itb.DO-NOT-FLASH")]) == 1
    assert capsys.readouterr().err.endswith(f"reports the SHA-256 {digest}\n")

    _, tree = firmware_tree.split(fdt_bytes(recovery, "/images/uboot"))
    assert fdt_value(tree, "/cna", "firmware-version") == VERSION
    assert fdt_value(tree, "/cna", "firmware-security-version", "u") == "5"


def test_a_firmware_image_has_what_is_flashed_and_a_signature(made, tmp_path):
    image = (made / "firmware.img").read_bytes()
    recovery = (made / "recovery.itb.DO-NOT-FLASH").read_bytes()
    parts = fdt_bytes(recovery, "/images/atf") + fdt_bytes(recovery, "/images/uboot")
    assert image[256:-256] == parts
    assert image[128:132][::-1].hex() == fdt_value(recovery, "/images/atf", "load", "x")

    (tmp_path / "signature").write_bytes(image[-256:])
    verify = ["-verify", releases.public_key_file(releases.FIRMWARE)]
    verify += ["-signature", tmp_path / "signature"]
    subprocess.check_output(["openssl", "dgst", "-sha256", *verify], input=image[:-256])

    digest = hashlib.sha256(image).hexdigest()
    assert digest in (made / "printed").read_text()
    assert in_the_bill(made / "firmware.img.spdx.json") == (VERSION, digest)


def test_the_command_makes_the_same_from_the_compiled_parts(inputs, made, tmp_path):
    file = inputs / "board.toml"
    bl31 = firmware(config.load(file), service="agent").bin
    options = [f"--bl31={bl31}", f"--u-boot={uboot.build().bin}", f"--config={file}"]
    options += [f"--version={VERSION}", "--security-version=5"]
    key = releases.private_key_file(releases.FIRMWARE)
    image = tmp_path / "firmware.img"
    assert main(["image", "firmware", *options, f"--key={key}", f"-o{image}"]) == 0
    assert image.read_bytes() == (made / image.name).read_bytes()

    timings = VendorFiles(inputs).timing_files
    spl = uboot.build_spl(timings, ranks=2, hab=False)
    assert main(["image", "recovery", *options, f"--spl={spl}", f"-o{tmp_path}"]) == 0
    flash = (made / "flash.bin.DO-NOT-FLASH").read_bytes()
    for name in ("u-boot-spl.bin", "bl31.bin", "u-boot.bin"):
        assert (tmp_path / name).read_bytes() in flash


@pytest.mark.parametrize(
    ("make", "variables", "problem"),
    [
        (make_flash, {"SERVICE": "echo"}, "update.firmware_key needs SERVICE=agent"),
        (make_flash, {"FIRMWARE_VERSION": "x" * 32}, "FIRMWARE_VERSION: 'xxx"),
        (make_flash, {"FIRMWARE_SECURITY_VERSION": -1}, "must be from 0 to"),
        (make_firmware, {"SERVICE": "echo"}, "needs SERVICE=agent"),
        (make_firmware, {"FIRMWARE_KEY": None}, "give FIRMWARE_KEY"),
        (make_firmware, {"FIRMWARE_SECURITY_VERSION": None}, "give FIRMWARE_SECURITY"),
        (make_firmware, {"CONFIG": "cna.toml"}, "update.public_key: is missing"),
        (make_firmware, {"REVOKE": "absent"}, "absent cannot be read"),
    ],
)
def test_variables_that_cannot_work_are_named(
    inputs, tmp_path, make, variables, problem
):
    result = make(inputs, tmp_path, **variables)
    assert (result.returncode != 0, problem in result.stderr) == (True, True), result
    assert not any(tmp_path.iterdir())

# SPDX-License-Identifier: BSD-3-Clause
"""The bills of materials beside the images, and the manual's search of a fleet."""

import json
import re
import shutil

import pytest
from bills import Bill, hash_of, sha256
from outside_world import make, run
from releasing import RELEASE

from build import pins, sbom, uboot
from build.image import layout
from build.lab_vendor import write_vendor_files
from build.paths import CHECKOUT
from build.releases import FIRMWARE, private_key_file
from build.sources import source_tree
from lab.board import Board

VERSION = 'gw 2.0 "rc" $1'


def make_update(checkout, output, *more):
    key = f"FIRMWARE_KEY={private_key_file(FIRMWARE)}"
    versions = ["FIRMWARE_SECURITY_VERSION=2", f"FIRMWARE_VERSION={VERSION}"]
    variables = ["CONFIG=agent.toml", key, *versions, f"OUTPUT={output}", *more]
    make(checkout, "firmware-image", *variables)
    return output / "firmware.img"


@pytest.fixture(scope="module")
def checkout(releases):
    return releases["agent"].parents[1]


@pytest.fixture(scope="module")
def vendor(tmp_path_factory):
    return write_vendor_files(tmp_path_factory.mktemp("vendor"))


@pytest.fixture(scope="module")
def update(checkout, tmp_path_factory):
    return make_update(checkout, tmp_path_factory.mktemp("update"))


@pytest.fixture(scope="module")
def flash(checkout, vendor, tmp_path_factory):
    """With the service echo."""
    output = tmp_path_factory.mktemp("flash")
    variables = [f"VENDOR={vendor.folder}", f"FIRMWARE_VERSION={VERSION}"]
    make(checkout, "image", *variables, f"OUTPUT={output}")
    return output / "flash.bin.DO-NOT-FLASH"


def beside(image):
    return Bill(image.with_name(f"{image.name}.spdx.json"))


def search(folder, report, library="lwip"):
    """Run the manual's lines, but for the first. Returns each device's answer."""
    page = (CHECKOUT / "docs/guide/installing.md").read_text()
    [recipe] = re.findall(r"--json >fleet\.json\n(.*?)```", page, re.DOTALL)
    (folder / "fleet.json").write_text(report)
    recipe = recipe.replace("library lwip", f"library {library}")
    lines = run(["sh", "-c", recipe], folder).splitlines()
    return dict(line.split("\t") for line in lines)


def test_an_updates_bill_has_its_version_and_digest(update):
    bill = beside(update)
    bill.check()
    assert (bill.top["name"], bill.top["versionInfo"]) == ("cna-firmware", VERSION)
    assert hash_of(bill.top) == sha256(update.read_bytes())
    assert {"lwip", "mbedtls"} <= bill.names("bl31.bin")
    assert "u-boot" in bill.names("u-boot.bin")


def test_the_bill_of_flash_bin_also_has_spl_and_the_vendors_files(flash, vendor):
    bill, content = beside(flash), flash.read_bytes()
    bill.check()
    assert hash_of(bill.top) == sha256(content)
    fit = content[0x57C00:]
    firmware = bill.find("cna-firmware")
    assert hash_of(firmware) == sha256(fit[: int.from_bytes(fit[4:8])])
    assert firmware["versionInfo"] == VERSION
    for file in vendor.folder.iterdir():
        assert hash_of(bill.find(file.name)) == sha256(file.read_bytes())
    in_spl = bill.find("u-boot-spl.bin", "u-boot")["comment"].split()
    in_u_boot = bill.find("cna-firmware", "u-boot.bin", "u-boot")["comment"].split()
    assert "common/spl/spl.c" in set(in_spl) - set(in_u_boot)


@pytest.mark.long
def test_a_users_tree_is_listed_as_theirs(checkout, tmp_path):
    shutil.copytree(source_tree(pins.TF_A_2_8), tmp_path / "tf-a", symlinks=True)
    shutil.copytree(source_tree(pins.U_BOOT), tmp_path / "u-boot", symlinks=True)
    # As upstream's, this U-Boot then records whole paths.
    patch = "debian/patches/Makefile-Use-relative-paths-for-debugging-symbols.patch"
    run(["patch", "-p1", "--reverse", "--input", patch], tmp_path / "u-boot")
    trees = [f"TFA_SRC={tmp_path}/tf-a", f"UBOOT_SRC={tmp_path}/u-boot"]
    bill = beside(make_update(checkout, tmp_path, *trees))
    suppliers = {
        (each["name"], each["versionInfo"][:4]): each["supplier"]
        for each in bill.packages.values()
    }
    assert suppliers["arm-trusted-firmware", "2.8"] == "NOASSERTION"
    assert suppliers["u-boot", "2025"] == "NOASSERTION"
    # The agent's C library is still from Debian's.
    assert suppliers["arm-trusted-firmware", "2.12"] == "Organization: Debian"
    assert "zlib" in bill.names("u-boot.bin", "u-boot")
    assert str(tmp_path) not in bill.file.read_text()


def test_the_manuals_search_tells_devices_apart(releases, update, flash, tmp_path):
    folder, from_release = tmp_path / "sboms", sha256(b"signed from a release")
    folder.mkdir()
    shutil.copy(beside(update).file, folder)
    shutil.copy(beside(flash).file, folder / "factory.spdx.json")
    release = releases["agent"] / f"{RELEASE}.spdx.json"
    shutil.copy(release, folder / f"{from_release}.spdx.json")
    digests = {
        "updated": sha256(update.read_bytes()),
        "from a release": from_release,
        "no lwip": hash_of(beside(flash).find("cna-firmware")),
        "no bill": sha256(b"another"),
    }
    devices = [
        *(
            {"device": k, "result": {"firmware": {"sha256": v}}}
            for k, v in digests.items()
        ),
        {"device": "older", "result": {}},
        {"device": "away", "error": {"kind": "timeout"}},
    ]
    lwip = beside(update).find("bl31.bin", "lwip")["versionInfo"]
    assert search(tmp_path, json.dumps({"devices": devices})) == {
        "updated": lwip,
        "from a release": lwip,
        "no lwip": "",
        **dict.fromkeys(["no bill", "older", "away"], "UNKNOWN"),
    }
    with pytest.raises(AssertionError, match="no bill lists lwIP"):
        search(tmp_path, json.dumps({"devices": devices}), "lwIP")


def test_the_search_finds_a_board_by_the_digest_that_it_reports(vendor, tmp_path):
    flash = tmp_path / "sboms/flash.bin"
    flash.parent.mkdir()
    spl = uboot.build_spl(vendor.timing_files, ranks=2, hab=False)
    loader = sbom.Loader(layout.FLASH_FIT_OFFSET, spl, vendor_files=[])
    with Board(service="agent", updates=True) as board, board.emmc.open("rb") as emmc:
        flash.write_bytes(emmc.read(layout.BOOT_PARTITION_SIZE)[layout.FLASH_OFFSET :])
        report = board.agent.cna("status", "--json", "--timeout=90").stdout
    sbom.write_beside(flash, board.config, "agent", version="lab", loader=loader)
    lwip = beside(flash).find("cna-firmware", "bl31.bin", "lwip")["versionInfo"]
    assert list(search(tmp_path, report).values()) == [lwip]

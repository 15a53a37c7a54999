# SPDX-License-Identifier: BSD-3-Clause
"""What a release's bill of materials says, against the files and their sources."""

import re
from urllib.parse import unquote

import pytest
from bills import Bill, hash_of, references, sha256
from outside_world import files_in, make, run
from releasing import BL31, RELEASE, U_BOOT

from build import pins, uboot
from build.firmware import firmware
from build.sbom import upstream
from build.sbom.compiled import Used
from build.sources import download, source_tree
from cna import config

NAME = f"{RELEASE}.spdx.json"
# Where each project says what its version is.
VERSIONS = [
    ("bl31.bin", pins.TF_A, "Makefile", r"^VERSION_(?:MAJOR|MINOR|PATCH)\s*:= (\d+)"),
    (
        "bl31.bin",
        pins.LWIP,
        "src/include/lwip/init.h",
        r"define LWIP_VERSION_(?:MAJOR|MINOR|REVISION) +(\d+)",
    ),
    (
        "bl31.bin",
        pins.MBED_TLS,
        "include/mbedtls/build_info.h",
        r'define MBEDTLS_VERSION_STRING +"(.*)"',
    ),
    ("u-boot.bin", pins.U_BOOT, "Makefile", r"^(?:VERSION|PATCHLEVEL) = (\d+)"),
]
# A routine of each library.
ROUTINES = {
    "bl31.bin": {
        "lwip": "tcp_input",
        "mbedtls": "mbedtls_ssl_setup",
        "libgcc": "__udivti3",
    },
    "u-boot.bin": {
        "zlib": "inflate",
        "libfdt": "fdt_next_tag",
        "hush": "parse_stream_outer",
        "dlmalloc": "mem_malloc_brk",
    },
}


@pytest.fixture
def bill(release):
    return Bill(release / NAME)


@pytest.fixture
def agents(releases):
    return Bill(releases["agent"] / NAME)


def symbols(*files):
    listing = run(
        ["nm", "--format=just-symbols", *filter(lambda f: f.exists(), files)], "/"
    )
    return {name.partition(".")[0] for name in listing.split()}


def test_it_is_valid_and_complete(bill):
    bill.check()


def test_it_has_the_hash_of_every_other_file(bill, release):
    files = files_in(release)
    assert {file["fileName"]: hash_of(file) for file in bill.document["files"]} == {
        f"./{name}": sha256(content)
        for name, content in files.items()
        if name not in (NAME, "SHA256SUMS")
    }
    assert hash_of(bill.find("bl31.bin")) == sha256(files[BL31])
    assert hash_of(bill.find("u-boot.bin")) == sha256(files[U_BOOT])


@pytest.mark.parametrize(("binary", "pin", "file", "pattern"), VERSIONS)
def test_versions_are_those_in_the_sources(agents, binary, pin, file, pattern):
    text = (source_tree(pin) / file).read_text()
    version = ".".join(re.findall(pattern, text, re.MULTILINE))
    package = agents.find(binary, pin.package)
    assert package["versionInfo"] == version
    assert {cpe.split(":")[5] for cpe in references(package, "cpe23Type")} == {version}
    assert hash_of(package) == sha256(
        (download(pin) / package["packageFileName"]).read_bytes()
    )


@pytest.mark.parametrize(
    ("binary", "pin"), [("bl31.bin", pins.LWIP), ("u-boot.bin", pins.U_BOOT)]
)
def test_debians_version_is_that_of_its_changelog(agents, binary, pin):
    version = (source_tree(pin) / "debian/changelog").read_text().split()[1].strip("()")
    [purl] = references(agents.find(binary, pin.package), "purl")
    assert unquote(purl).startswith(f"pkg:deb/debian/{pin.package}@{version}?")


def test_debians_fixes_are_not_claimed_for_an_unpatched_tree(agents):
    assert not (source_tree(pins.MBED_TLS) / "debian").exists()
    [purl] = references(agents.find("bl31.bin", "mbedtls"), "purl")
    assert purl.startswith("pkg:generic/")


def test_bl31_lists_a_library_only_if_it_has_its_code(bill, release, service):
    chosen = [release.parents[1] / "agent.toml"] if service == "agent" else []
    built = firmware(config.load(*chosen), service=service)
    assert built.bin.read_bytes() == (release / BL31).read_bytes()
    linked, listed = symbols(built.elf, built.service_elf), bill.names("bl31.bin")
    for library, routine in ROUTINES["bl31.bin"].items():
        assert (library in listed) == (routine in linked), library
    assert ("lwip" in listed) == (service == "agent")
    assert bill.names("bl31.bin", "arm-trusted-firmware") == {"libfdt", "compiler-rt"}


def test_u_boots_bundled_libraries_are_listed(agents):
    libraries = ROUTINES["u-boot.bin"]
    assert set(libraries.values()) <= symbols(uboot.build().elf)
    assert agents.names("u-boot.bin", "u-boot") == set(libraries)
    zlib = agents.find("u-boot.bin", "u-boot", "zlib")
    assert references(zlib, "cpe23Type") == ["cpe:2.3:a:zlib:zlib:1.2.3:*:*:*:*:*:*:*"]


def test_u_boot_compiles_no_library_that_the_bill_does_not_know(agents):
    """A new folder here may be another project's: see COPIES in build.sbom.projects."""
    compiled = agents.find("u-boot.bin", "u-boot")["comment"]
    assert set(re.findall(r" lib/([^ /]+)/", compiled)) <= {"crypto", "libfdt", "rsa"}
    assert " boot/image-fit-sig.c" in compiled


def test_it_names_a_release_that_stood_in_for_a_pin(tmp_path, monkeypatch):
    (tmp_path / "lwip_2.2.7+dfsg1.orig.tar.xz").write_bytes(b"later")
    (tmp_path / "lwip_2.2.7+dfsg1-3.debian.tar.xz").touch()
    (tmp_path / "debian/patches").mkdir(parents=True)
    (tmp_path / "debian/patches/series").write_text("a-fix # why\n#dropped\n")
    monkeypatch.setattr(upstream, "download", lambda pin: tmp_path)
    part = upstream.part_for(Used(pins.LWIP, tmp_path, {}))
    assert (part.version, part.sha256) == ("2.2.7", sha256(b"later"))
    assert "@2.2.7%2Bdfsg1-3?" in part.purl
    assert part.origin.endswith(": a-fix")
    assert "2.2.1" not in repr(part)


def test_its_date_is_the_commits_or_the_one_given(releases, tmp_path):
    checkout = releases["echo"].parents[1]
    query = ["git", "log", "-1", "--format=%cd", "--date=format-local:%FT%TZ"]
    created = Bill(releases["echo"] / NAME).document["creationInfo"]["created"]
    assert created == run(query, checkout, TZ="UTC").strip()

    make(
        checkout, "dist", f"OUTPUT={tmp_path}", SOURCE_DATE_EPOCH="86400", TZ="EAST-14"
    )
    created = Bill(tmp_path / RELEASE / NAME).document["creationInfo"]["created"]
    assert created == "1970-01-02T00:00:00Z"

# SPDX-License-Identifier: BSD-3-Clause
"""`make dist`, and that two builds of one commit give the same files."""

import os
import re
import shutil
from typing import NamedTuple

import pytest
from outside_world import files_in, install, make, run
from releasing import BL31, BUILT_FROM, RELEASE, U_BOOT, make_releases

from build import module, pins, uboot
from build.distribution import upstream_list
from build.firmware import firmware
from build.paths import cache_root
from build.releases import FIRMWARE, private_key_file
from build.sbom.compiled import Used
from build.sources import download
from cna import config


class Machine(NamedTuple):
    checkout: str
    cache: str
    umask: int
    file_times: int
    variables: dict


# The time zones are 26 hours apart, so the compiler never sees the same date.
MACHINES = [
    Machine("a", "c", 0o022, 10**9, {"TZ": "WEST+12", "LANG": "C", "USER": "one"}),
    Machine(
        "another/check out",
        "a/longer/cache",
        0o077,
        15 * 10**8,
        {"TZ": "EAST-14", "LANG": "C.UTF-8", "USER": "two"},
    ),
]


def share_downloads(cache):
    """Only tarballs and Python. All that is compiled is unpacked and built anew."""
    for pin in BUILT_FROM["agent"]:
        entry = download(pin)
        shutil.copytree(entry, cache / entry.relative_to(cache_root()))
    (cache / "venvs").symlink_to(cache_root() / "venvs")
    (cache / "venv.lock").symlink_to(cache_root() / "venv.lock")


def releases_on(machine, repository, folder):
    checkout, cache = folder / machine.checkout, folder / machine.cache
    run(["git", "clone", "-q", repository, checkout], folder, umask=machine.umask)
    for file in checkout.rglob("*"):
        os.utime(file, (machine.file_times, machine.file_times))
    share_downloads(cache)
    options = {"umask": machine.umask, "CNA_CACHE": str(cache), **machine.variables}
    folders, logs = make_releases(checkout, **options)
    assert all("[bl31-nitrogen8m] done" in log for log in logs)
    return folders


@pytest.fixture(scope="module")
def builds(repository, tmp_path_factory):
    return [
        releases_on(machine, repository, tmp_path_factory.mktemp("machine"))
        for machine in MACHINES
    ]


@pytest.mark.long
def test_two_builds_of_one_commit_are_identical(builds, service):
    first, second = (files_in(build[service]) for build in builds)
    assert first[BL31] == second[BL31]
    assert list(filter(lambda n: first.get(n) != second.get(n), first | second)) == []


def test_the_firmware_is_the_one_asked_for(releases):
    echo, agent = (files_in(releases[service]) for service in BUILT_FROM)
    assert echo[BL31] == firmware(config.load()).bin.read_bytes()
    chosen = releases["agent"].parents[1] / "agent.toml"
    assert agent["firmware/nitrogen8m/cna.toml"] == chosen.read_bytes()
    assert config.load(chosen).agent.operator_ca[0] in agent[BL31]


def test_a_release_and_the_wheel_are_enough_to_sign_a_firmware(releases, tmp_path):
    release = releases["agent"]
    venv = tmp_path / "venv"
    [wheel] = release.glob("python/*.whl")
    install(f"{wheel}[manifest]", venv)
    options = {
        "--bl31": release / BL31,
        "--u-boot": release / U_BOOT,
        "--config": release.parents[1] / "agent.toml",
        "--key": private_key_file(FIRMWARE),
        "--security-version": 2,
        "--out": "firmware.img",
    }
    words = (f"{name}={value}" for name, value in options.items())
    run([venv / "bin/cna", "image", "firmware", *words], tmp_path)
    image = (tmp_path / "firmware.img").read_bytes()
    assert (release / BL31).read_bytes() in image
    assert uboot.build().bin.read_bytes()[:100_000] in image


def test_u_boots_source_goes_with_it(release):
    assert files_in(release / "sources") == files_in(download(pins.U_BOOT))


def test_the_checksums_cover_every_file(release):
    report = run(["sha256sum", "--check", "--strict", "SHA256SUMS"], release)
    checked = re.findall(r"^(.*): OK$", report, re.MULTILINE)
    assert {*checked, "SHA256SUMS"} == set(files_in(release))
    assert f"python/{RELEASE}-py3-none-any.whl" in checked


def test_every_patch_and_board_file_is_there(repository, releases):
    wanted = ["*.patch", "*.dts", "*.dtsi", "boot/u-boot"]
    unwanted = [":!tools", ":!tests", ":!tf-a-plat/example.dts"]
    names = run(["git", "ls-files", *wanted, *unwanted], repository).splitlines()
    assert "linux-fec-smc.patch" in names
    gathered = files_in(releases["echo"] / "patches")
    for name in names:
        assert gathered[name] == (repository / name).read_bytes()
    for header in ("boot.h", "courier.h", "errors.h", "smc.h"):
        interface = (repository / "services/include/cna" / header).read_bytes()
        assert gathered[f"boot/u-boot/include/cna/{header}"] == interface


def test_the_modules_source_is_there_with_the_firmwares_headers(releases):
    gathered = files_in(releases["echo"] / "module")
    assert gathered == files_in(module.source())
    assert {"dkms.conf", "cna_main.c", "include/cna/smc.h"} <= set(gathered)


def test_the_list_names_the_tarballs_that_were_built(release, service):
    built, _, others = (release / "UPSTREAM.md").read_text().partition("## Not in")
    rows = dict(re.findall(r"^\| ([a-z-]+) \| (.*)", built, re.MULTILINE))
    assert set(rows) == {pin.package for pin in BUILT_FROM[service]}
    for pin in BUILT_FROM[service]:
        tarball = next(download(pin).glob("*.orig.*"))
        digest = run(["sha256sum", tarball], release).split()[0]
        assert f"`{tarball.name}`, SHA-256 {digest}" in rows[pin.package]
    assert f"| linux | {pins.LINUX.version} | GPL-2.0-only |" in others


def test_the_list_names_a_release_that_stood_in_for_a_pin(tmp_path, monkeypatch):
    (tmp_path / "newlib_3.3.9.orig.tar.gz").touch()
    monkeypatch.setattr(upstream_list, "download", lambda pin: tmp_path)
    document = upstream_list.document([Used(pins.NEWLIB, tmp_path, {})])
    assert "newlib_3.3.9.orig.tar.gz" in document
    assert pins.NEWLIB.version not in document


@pytest.mark.parametrize(
    ("package", "words"),
    [
        ("cna", "The CNA authors"),
        ("arm-trusted-firmware", "Redistributions in binary form must reproduce"),
        ("arm-trusted-firmware", "NXP"),
        ("arm-trusted-firmware", "Todd C. Miller"),
        ("arm-trusted-firmware", "David Gibson"),
        ("BSD-2-Clause", "Redistributions in binary form must reproduce"),
        ("newlib", "Linaro Limited"),
        ("newlib", "2015 ARM Ltd"),
        ("mbedtls", "TERMS AND CONDITIONS FOR USE, REPRODUCTION, AND DISTRIBUTION"),
        ("lwip", "Swedish Institute of Computer Science"),
        ("lwip", "Leon Woestenberg"),
        ("u-boot", "TERMS AND CONDITIONS FOR COPYING, DISTRIBUTION AND MODIFICATION"),
        ("u-boot", "Wolfgang Denk"),
        ("u-boot", "Mark Adler"),
    ],
)
def test_the_notices_go_with_the_binary(releases, package, words):
    assert words in (releases["agent"] / f"licenses/{package}.txt").read_text()


def test_a_failure_leaves_no_older_release(repository, releases, tmp_path):
    shutil.copytree(releases["echo"], tmp_path / RELEASE)
    log = make(repository, "dist", "SERVICE=agent", f"OUTPUT={tmp_path}", status=2)
    assert "agent.operator_ca" in log
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("variable", ["TFA_SRC", "UBOOT_SRC"])
def test_a_release_is_not_built_on_a_users_tree(repository, tmp_path, variable):
    theirs = {f"CNA_{variable}": str(tmp_path)}
    assert variable in make(repository, "dist", status=2, **theirs)


def test_a_folder_of_the_same_name_is_not_deleted(repository, tmp_path):
    (tmp_path / RELEASE).mkdir()
    (tmp_path / RELEASE / "work.c").touch()
    assert "is in the way" in make(repository, "dist", f"OUTPUT={tmp_path}", status=2)
    assert (tmp_path / RELEASE / "work.c").exists()

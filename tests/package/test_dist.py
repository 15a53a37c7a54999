# SPDX-License-Identifier: BSD-3-Clause
"""`make dist`, and that two builds of one commit give the same files."""

import os
import re
import shutil
from typing import NamedTuple

import pytest
from outside_world import files_in, make, run

from build import module, pins
from build.distribution import upstream_list
from build.firmware import firmware
from build.paths import CHECKOUT, cache_root
from build.sources import download
from cna import __version__, config
from lab import provisioning

RELEASE = f"cna-{__version__}"
BL31 = "firmware/nitrogen8m/bl31.bin"
LINKED_IN = {
    "echo": [pins.TF_A, pins.NEWLIB],
    "agent": [pins.TF_A, pins.NEWLIB, pins.MBED_TLS, pins.LWIP],
}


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
    for pin in LINKED_IN["agent"]:
        entry = download(pin)
        shutil.copytree(entry, cache / entry.relative_to(cache_root()))
    (cache / "venvs").symlink_to(cache_root() / "venvs")
    (cache / "venv.lock").symlink_to(cache_root() / "venv.lock")


def write_agent_config(folder):
    shutil.copy(provisioning.operator().ca, folder / "ca.pem")
    certificate = provisioning.device_certificate(provisioning.ROOT_SECRET, "192.0.2.2")
    shutil.copy(certificate, folder / "device.pem")
    (folder / "agent.toml").write_text(
        (CHECKOUT / "cna.toml")
        .read_text()
        .replace("secure_mib = 4", "secure_mib = 8")
        .replace("[agent]", '[agent]\noperator_ca = "ca.pem"')
        .replace("[agent]", '[agent]\ncertificate = "device.pem"')
    )


def make_releases(checkout, **options):
    """One with each service. Returns their folders, and what make printed."""
    write_agent_config(checkout)
    agent = ["SERVICE=agent", "CONFIG=agent.toml", "OUTPUT=for agent"]
    logs = [make(checkout, "dist", *words, **options) for words in ([], agent)]
    folders = {
        "echo": checkout / "dist" / RELEASE,
        "agent": checkout / "for agent" / RELEASE,
    }
    return folders, logs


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
def releases(repository, tmp_path_factory):
    """With the usual cache, where other suites have compiled the same."""
    checkout = tmp_path_factory.mktemp("checkout")
    run(["git", "clone", "-q", repository, checkout], checkout)
    folders, _ = make_releases(checkout)
    return folders


@pytest.fixture(scope="module")
def builds(repository, tmp_path_factory):
    return [
        releases_on(machine, repository, tmp_path_factory.mktemp("machine"))
        for machine in MACHINES
    ]


@pytest.fixture(params=list(LINKED_IN))
def service(request):
    return request.param


@pytest.fixture
def release(releases, service):
    return releases[service]


@pytest.mark.long
def test_two_builds_of_one_commit_are_identical(builds, service):
    first, second = (files_in(build[service]) for build in builds)
    assert first[BL31] == second[BL31]
    assert list(filter(lambda n: first.get(n) != second.get(n), first | second)) == []


def test_the_firmware_is_the_one_asked_for(releases):
    echo, agent = (files_in(releases[service]) for service in LINKED_IN)
    assert echo[BL31] == firmware(config.load()).bin.read_bytes()
    chosen = releases["agent"].parents[1] / "agent.toml"
    assert agent["firmware/nitrogen8m/cna.toml"] == chosen.read_bytes()
    assert config.load(chosen).agent.operator_ca[0] in agent[BL31]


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
    assert set(rows) == {pin.package for pin in LINKED_IN[service]}
    for pin in LINKED_IN[service]:
        tarball = next(download(pin).glob("*.orig.*"))
        digest = run(["sha256sum", tarball], release).split()[0]
        assert f"`{tarball.name}`, SHA-256 {digest}" in rows[pin.package]
    assert f"| u-boot | {pins.U_BOOT.version} | GPL-2.0-or-later |" in others


def test_the_list_names_a_release_that_stood_in_for_a_pin(tmp_path, monkeypatch):
    (tmp_path / "newlib_3.3.9.orig.tar.gz").touch()
    monkeypatch.setattr(upstream_list, "download", lambda pin: tmp_path)
    document = upstream_list.document({pins.NEWLIB: {}})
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
    ],
)
def test_the_notices_go_with_the_binary(releases, package, words):
    assert words in (releases["agent"] / f"licenses/{package}.txt").read_text()


def test_a_failure_leaves_no_older_release(repository, releases, tmp_path):
    shutil.copytree(releases["echo"], tmp_path / RELEASE)
    log = make(repository, "dist", "SERVICE=agent", f"OUTPUT={tmp_path}", status=2)
    assert "agent.operator_ca" in log
    assert list(tmp_path.iterdir()) == []


def test_a_folder_of_the_same_name_is_not_deleted(repository, tmp_path):
    (tmp_path / RELEASE).mkdir()
    (tmp_path / RELEASE / "work.c").touch()
    assert "is in the way" in make(repository, "dist", f"OUTPUT={tmp_path}", status=2)
    assert (tmp_path / RELEASE / "work.c").exists()

# SPDX-License-Identifier: BSD-3-Clause
"""`make -C tf-a-plat`, as a user runs it who has no Python and no network."""

import os
import shutil
import subprocess

import pytest

from build.firmware import firmware
from build.paths import CHECKOUT
from build.step import CROSS_COMPILE, JOBS
from cna import config
from cna.config import manifest, slot
from lab import provisioning

# All that is on the user's PATH, beside a toolchain that has another prefix.
PROGRAMS = """
    make sh awk sed grep find cmp dtc fdtget which basename cat cksum cp cut dd dirname
    echo head ln mkdir mv paste printf readlink realpath rm sort touch tr uname wc
"""
TOOLCHAIN = "gcc gcc-ar ar ld ld.bfd nm objcopy objdump"
PREFIX = "users-own-"
EXAMPLE = CHECKOUT / "tf-a-plat/example.dts"
SOURCES = "the user's $(sources) #1"


class User:
    def __init__(self, home):
        self.home = home
        (home / "bin").mkdir()
        links = {name: name for name in PROGRAMS.split()}
        links |= {PREFIX + name: CROSS_COMPILE + name for name in TOOLCHAIN.split()}
        for name, program in links.items():
            (home / "bin" / name).symlink_to(shutil.which(program))

    def make(self, *words, status=0):
        offline = [shutil.which("unshare"), "--map-root-user", "--net"]
        make = ["make", f"-j{JOBS}", "-C", CHECKOUT / "tf-a-plat"]
        defaults = [f"SOURCES={SOURCES}", "O=out put", f"CROSS_COMPILE={PREFIX}"]
        done = subprocess.run(
            [*offline, *make, *defaults, *words],
            cwd=self.home,
            env={"PATH": str(self.home / "bin"), "PWD": str(self.home)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert done.returncode == status, done.stdout
        assert "not found" not in done.stdout
        return done.stdout

    @property
    def image(self):
        return self.home / "out put/bl31.bin"


def make_sources(folder):
    environment = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")}
    return subprocess.run(
        ["make", "sources", f"OUTPUT={folder}"],
        cwd=CHECKOUT,
        env=environment,
        capture_output=True,
        text=True,
    )


def changes(tree):
    """Any write changes a ctime: the file's, or its folder's."""
    return {path: path.lstat().st_ctime_ns for path in tree.rglob("*")}


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    home = tmp_path_factory.mktemp("user")
    done = make_sources(home / SOURCES)
    assert done.returncode == 0, done.stderr
    before = changes(home / SOURCES)
    yield User(home)
    assert changes(home / SOURCES) == before
    shutil.rmtree(home)


def with_manifest(image, chosen):
    return slot.embed(image.read_bytes(), manifest.compile_config(chosen, "echo"))


def test_echo_is_the_labs_but_for_its_blank_slot(user):
    assert "will not boot until it has a manifest" in user.make()
    assert not any(slot.contents(user.image.read_bytes()))
    chosen = config.load()
    assert with_manifest(user.image, chosen) == firmware(chosen).bin.read_bytes()


def test_another_manifest_goes_in_with_nothing_compiled(user):
    user.make()
    (user.home / "mine.dts").write_text(
        EXAMPLE.read_text().replace("<192 0 2 2>", "<10 1 2 3>")
    )
    shown = user.make("MANIFEST=mine.dts", "V=1")
    assert "gcc" not in shown
    assert "will not boot" not in shown
    for file in (user.image, user.image.with_suffix(".elf")):
        blob = slot.contents(file.read_bytes())
        read = ["fdtget", "-t", "x", "-", "/", "trusted.ip"]
        assert subprocess.check_output(read, input=blob) == b"a010203\n"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cna.toml", b"version = 1\n", "`cna manifest create` makes one from it"),
        ("a.dts", b"/dts-v1/; / {", "a.dts does not compile"),
        ("a.dtb", b"text", "a.dtb is not a manifest"),
        ("a.dtb", {"version": 2}, "has version = 2"),
        ("a.dtb", {"memory.secure_mib": 8}, "secure_mib = 8, but SECURE_MIB is 4"),
        ("a.dtb", {"agent.dhcp": 1}, "the echo service has no DHCP client"),
        ("a.dtb", {"update.lease_seconds": 256}, "needs update.enabled = 1"),
        ("a.dtb", {"agent.operator_ca": bytes(16384)}, "is larger than its slot"),
    ],
)
def test_an_unfit_manifest_leaves_no_image(user, name, content, message):
    user.make()
    if isinstance(content, dict):
        content = manifest.pack(manifest.properties(config.load()) | content)
    (user.home / name).write_bytes(content)
    assert message in user.make(f"MANIFEST={name}", status=2)
    assert not user.image.exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("SOURCES=nowhere", "Run `make sources OUTPUT=folder`"),
        ("SERVICE=agnet", "there is no service 'agnet'"),
        ("PLAT=imx8mq", "Choose from: imx8mp_evk nitrogen8m"),
        ("SECURE_MIB=5", "SECURE_MIB: there is no '5'"),
        ("QUEUE_KIB=2048", "does not fit in SECURE_MIB=4"),
        ("MANIFEST=missing.dtb", "MANIFEST: there is no file"),
        ("CROSS_COMPILE=echo ", "gcc is not a compiler for AArch64"),
    ],
)
def test_a_bad_value_is_named(user, setting, message):
    assert message in user.make(setting, status=2)


@pytest.mark.long
def test_the_agent_is_the_labs_and_needs_its_certificates(user):
    bare = config.load().derive({"memory.secure_mib": 8})
    chosen = provisioning.provision(bare).config
    file = user.home / "agent.dtb"
    file.write_bytes(manifest.compile_config(chosen))
    user.make("SERVICE=agent", f"MANIFEST={file}")
    assert user.image.read_bytes() == firmware(chosen, service="agent").bin.read_bytes()

    file.write_bytes(manifest.compile_config(bare))
    refusal = user.make("SERVICE=agent", f"MANIFEST={file}", status=2)
    assert "has no agent.operator_ca" in refusal


@pytest.mark.long
def test_a_users_service_gets_the_header_that_it_includes(user):
    (user.home / "mine").mkdir()
    (user.home / "mine/main.c").write_text(
        "#include <cna/service.h>\n#include <cna_config.h>\n"
        '_Static_assert(CNA_CFG_ECHO_PORT == 99, "another port");\n'
        "uint64_t cna_service_run(void) { return 0; }\n"
    )
    assert "needs CONFIG_H=file" in user.make("SERVICE=./mine", status=2)
    chosen = config.load().derive({"trusted.echo_port": 99})
    (user.home / "mine.h").write_text(config.c_header(chosen))
    user.make("SERVICE=./mine", "CONFIG_H=mine.h")
    assert slot.find(user.image.read_bytes()).service == "another"


def test_make_sources_can_be_repeated_and_keeps_an_edit(user, tmp_path):
    assert make_sources(user.home / SOURCES).returncode == 0
    edited = tmp_path / "tf-a/Makefile"
    edited.parent.mkdir()
    edited.write_text("mine")
    done = make_sources(tmp_path)
    assert done.returncode != 0
    assert f"{edited.parent} exists" in done.stderr
    assert edited.read_text() == "mine"

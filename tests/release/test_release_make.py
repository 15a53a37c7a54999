# SPDX-License-Identifier: BSD-3-Clause
"""The release's make targets, with the variables that its documents give them."""

import re

import pytest
from source_trees import TODAY

TREES = "TFA_SRC=/tf-a LINUX_SRC=/linux UBOOT_SRC=/u-boot"
SUITE = f"ARGS=-x CONFIG=cna.toml {TREES}"
COMMANDS = [
    f"firmware CONFIG=cna.toml SERVICE=agent PLAT=imx8mp_evk {TREES}",
    "check-config CONFIG=cna.toml",
    f"image CONFIG=cna.toml SERVICE=agent OUTPUT=out VENDOR=vendor RANKS=1 {TREES}",
    "image HAB=1 KERNEL=Image DTB=a.dtb INITRAMFS=a.cpio ROOTFS=a.ext4 BOOTARGS=quiet",
    "image SERVICE=agent FIT=v1.itb",
    "image SERVICE=agent KEY=signing.key SECURITY_VERSION=2",
    "dist CONFIG=cna.toml SERVICE=agent OUTPUT=out",
    "wheel OUTPUT=out",
    f"lab DIR=d SERVICE=agent CONFIG=cna.toml {TREES}",
    "lab DIR=d LINUX=6.12",
    f"demo CONFIG=cna.toml OUTPUT=out {TREES}",
    "demo-recover CONFIG=cna.toml OUTPUT=out",
    f"conformance {SUITE}",
    "conformance LINUX=6.12",
    f"test-agent {SUITE}",
    f"test-lab {SUITE}",
    f"test-updates {SUITE}",
    "test-platforms ARGS=-x",
    "test-package ARGS=-x",
    "test-agent-api ARGS=-x",
    "linux LINUX_SRC=/linux",
    "linux lint-patch LINUX=6.12",
    "linux-patch-tree LINUX=6.12",
    "lint FILES=apps/echo/echo.c",
    "bench ARGS=--help",
    "prove ARGS=transmit",
    "controls ARGS=host",
    "fuzz FUZZ_RUNS=1",
    "fuzz-agent-api API_FUZZ_SECONDS=1",
]


def refusal(*arguments):
    # A dry run still starts sub-makes, which `true` stands in for.
    done = TODAY.run("make", "--dry-run", *arguments, check=False, MAKE="true")
    return done.stderr if done.returncode else None


def test_each_target_of_the_releases_help_stays(release):
    help_text = release.run("make", "help").stdout
    targets = re.findall(r"^  make (\S+)", help_text, re.MULTILINE)
    assert "firmware" in targets
    assert list(filter(None, map(refusal, ["help", *targets]))) == []


@pytest.mark.parametrize("command", COMMANDS)
def test_a_documented_command_is_accepted(command):
    assert refusal(*command.split()) is None

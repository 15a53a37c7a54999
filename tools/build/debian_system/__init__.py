# SPDX-License-Identifier: BSD-3-Clause
"""The lab's Debian: the example, with a root shell, a key for ssh and a web page."""

import gzip
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from build import module
from build.cache import cached
from build.debian.kernel import kernel
from build.debian_system import example
from build.debian_system.example import EXAMPLE
from build.initramfs import ROOTFS
from build.step import Step
from cna.config import Config
from cna.fit import Linux

OVERLAY = Path(__file__).with_name("overlay")
KERNEL_ARGUMENTS = "console=ttymxc0,115200"
SLOT_MIB = 1024
# What the BusyBox system's shell has, and its place here.
SHARED_FILES = {
    "/etc/profile.d/lab.sh": "etc/profile",
    "/usr/local/bin/lab-job": "bin/lab-job",
    "/usr/local/bin/lab-network": "bin/lab-network",
}
BUSYBOX_COMMANDS = ("arping", "ping", "ps", "usleep", "vi", "wget")


@dataclass(frozen=True)
class DebianSystem:
    linux: Linux
    # What the example's make-bundle wrote.
    release: Path

    @property
    def rootfs(self) -> Path:
        """For the start of the root partition, which is slot A's half."""
        return self.release / "root.img"

    @property
    def bundle(self) -> Path:
        (bundle,) = self.release.glob("*.raucb")
        return bundle


def system(
    config: Config,
    *,
    bundle_url: str | None = None,
    dhcp: bool = False,
    files: Mapping[str, bytes] | None = None,
) -> DebianSystem:
    """`files` maps absolute paths in the root file system to contents."""
    own_files = dict(files or {})
    if not dhcp:
        static = f"[Match]\nName=eth0\n[Network]\nAddress={_address(config)}\n"
        own_files["/etc/systemd/network/10-eth0.network"] = static.encode()
    tar = example.packages((EXAMPLE / "root.packages").read_text() + "busybox\n")
    ours = [_modules("root.modules"), module.store_helper()]
    overlays = [*ours, OVERLAY, _lab_overlay(own_files)]
    release = example.release(tar, overlays)
    return DebianSystem(linux_for(release, config, bundle_url, dhcp), release)


def linux_for(
    release: Path, config: Config, bundle_url: str | None = None, dhcp: bool = False
) -> Linux:
    """The kernel, device tree and initramfs that run this release's root."""
    site = (
        f"BUNDLE_URL={bundle_url or f'http://{config.lab.host_ip}'}\n"
        f"ADDRESS={'dhcp' if dhcp else _address(config)}\n"
        f"SLOT_MIB={SLOT_MIB}\n"
    )
    initramfs = example.initramfs(_modules("initramfs.modules"), release, site)
    return Linux(_compressed(kernel().image), kernel().dtb, initramfs, KERNEL_ARGUMENTS)


def ssh_key() -> Path:
    """The throw-away private key that logs in as root."""

    def produce(step: Step) -> None:
        step.run(["ssh-keygen", "-t", "ed25519", "-N", "", "-C", "lab", "-f", "key"])

    return cached("lab-ssh-key", [], produce) / "key"


def _address(config: Config) -> str:
    return f"{config.linux.ip}/{config.lab.prefix_length}"


def _modules(listed: str) -> Path:
    return example.modules(kernel().tree, module.cna_module(kernel()), EXAMPLE / listed)


def _compressed(image: Path) -> Path:
    def produce(step: Step) -> None:
        packed = gzip.compress(image.read_bytes(), compresslevel=6, mtime=0)
        (step.out / "Image.gz").write_bytes(packed)

    return cached("debian-kernel-gzip", [image], produce) / "Image.gz"


def _lab_overlay(own_files: Mapping[str, bytes]) -> Path:
    files = {
        **{name: (ROOTFS / file).read_bytes() for name, file in SHARED_FILES.items()},
        "/etc/lab.conf": b"",
        "/etc/ssh/authorized_keys/root": ssh_key().with_suffix(".pub").read_bytes(),
        **own_files,
    }

    def produce(step: Step) -> None:
        for name, content in files.items():
            file = step.out / Path(name).relative_to("/")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(0o755 if content.startswith(b"#!") else 0o644)
        for command in BUSYBOX_COMMANDS:
            (step.out / "usr/local/bin" / command).symlink_to("/usr/bin/busybox")

    contents = [part for file in sorted(files.items()) for part in file]
    return cached("debian-overlay", [*contents, *BUSYBOX_COMMANDS], produce)

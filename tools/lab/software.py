# SPDX-License-Identifier: BSD-3-Clause
"""What `make lab` puts on the eMMC, and who signs it."""

from dataclasses import dataclass, replace
from pathlib import Path

from build import debian_system, linux, releases
from build.image import check_lab_rootfs, factory
from build.image.devicetree import cna_dtb
from build.image.files import read_input
from build.image.fit import linux_fit
from build.image.trust import Trust, trust_of
from build.service import AGENT, LINKED
from build.step import say
from build.system import build_linux
from cna import fit
from cna.config import Config
from cna.errors import CnaError
from cna.image_keys import key_name, load_private_key, public_pem
from lab.errors import LabError
from lab.options import DEBIAN, Options
from lab.segment import Segment

_CONSOLE = "console=ttymxc0,115200"
_FROM_THE_EMMC = "root=PARTLABEL=root rootwait"


@dataclass(frozen=True)
class Software:
    slot: bytes
    rootfs: Path | None
    # The slot's parts, unless it was ready-made.
    parts: fit.Linux | None = None
    # The private key that signed it, if the lab did.
    key: Path | None = None
    # For RAUC to fetch from the wire.
    bundle: Path | None = None


def update_settings(options: Options, config: Config, folder: Path) -> dict[str, Path]:
    """What to change in `config`, so that updates are as the variables ask."""
    if config.update.enabled:
        if options.updates is False:
            raise LabError(f"UPDATES=0, but {config.file} sets update.public_key")
        if options.service == LINKED:
            say("Warning: update.public_key has no effect on a linked-in service.")
        return {}
    if options.key:
        try:
            key = load_private_key(options.key)
        except CnaError as error:
            raise LabError(f"KEY: {error}") from error
        (folder / "image-key.pub").write_bytes(public_pem(key.public_key()))
        return {"update.public_key": folder / "image-key.pub"}
    if options.updates and options.fit and not _is_signed_by_the_lab(options.fit):
        raise LabError(
            f"with UPDATES=1, FIT must be signed by a key that the board trusts: "
            f"name its public key in update.public_key, in {config.file}"
        )
    if options.updates:
        return releases.trusted_by_the_lab()
    if options.security_version is not None:
        raise LabError("SECURITY_VERSION needs UPDATES=1 or KEY: nothing is signed")
    return {}


def firmware_settings(options: Options, config: Config) -> dict[str, Path]:
    """Likewise for updates of the firmware."""
    if not config.update.firmware_key:
        wanted = options.firmware_updates
        return releases.firmware_trusted_by_the_lab() if wanted else {}
    its_key = f"{config.file} sets update.firmware_key"
    if options.firmware_updates is False:
        raise LabError(f"FIRMWARE_UPDATES=0, but {its_key}")
    if options.spl is False:
        raise LabError(f"SPL=0, but {its_key}, and only the real SPL obeys that")
    if options.service != AGENT:
        raise LabError(f"{its_key}, which needs SERVICE={AGENT}")
    return {}


def build(options: Options, config: Config, folder: Path) -> Software:
    """The user's files are checked before anything is built."""
    trust = trust_of(config, options.service)
    if options.rootfs:
        check_lab_rootfs(options.rootfs)
    if options.fit:
        return Software(factory.ready_made(options.fit, trust), options.rootfs)

    key = release = None
    if trust:
        key = options.key or _labs_key(trust, config)
        release = factory.release(key, options.security_version, trust)
    _check_parts(options)
    if options.system == DEBIAN:
        url = f"http://{Segment.of(config).service_ip()}"
        dtb = _tree(options.dtb)
        debian = debian_system.system(config, bundle_url=url)
        bootargs = f"{debian.linux.bootargs} {options.bootargs or ''}".strip()
        parts = replace(debian.linux, dtb=dtb or debian.linux.dtb, bootargs=bootargs)
        slot = linux_fit(parts, release)
        return Software(slot, debian.rootfs, parts, key, debian.bundle)

    parts = _parts(options, config, folder)
    if release and not (options.is_users_system or options.bootargs):
        slot = releases.image(parts, release)
    else:
        slot = linux_fit(parts, release)
    return Software(slot, options.rootfs, parts, key)


def _is_signed_by_the_lab(file: Path) -> bool:
    try:
        signers = fit.describe(read_input(file, "the FIT")).key_names
    except CnaError as error:
        raise LabError(f"FIT: cannot use {file}: {error}") from error
    return key_name(releases.public_key()) in signers


def _labs_key(trust: Trust, config: Config) -> Path:
    if key_name(releases.public_key()) not in map(key_name, trust.keys):
        raise LabError(
            f"{config.file} sets update.public_key, so slot A must be signed with "
            "your key: give KEY=FILE, the private key, "
            "or FIT=FILE, made by `cna image build`"
        )
    return releases.private_key_file()


def _check_parts(options: Options) -> None:
    if options.kernel:
        fit.read_kernel(options.kernel)
    if options.dtb and options.dtb.suffix == ".dts":
        read_input(options.dtb, "the device tree")
    elif options.dtb:
        fit.read_dtb(options.dtb)
    if options.initramfs:
        read_input(options.initramfs, "the initramfs")
    if options.bootargs:
        fit.check_bootargs(options.bootargs)


def _tree(dtb: Path | None) -> Path | None:
    return cna_dtb(dtb) if dtb and dtb.suffix == ".dts" else dtb


def _parts(options: Options, config: Config, folder: Path) -> fit.Linux:
    dtb = _tree(options.dtb)
    if options.kernel or options.initramfs:
        bootargs = _CONSOLE if options.initramfs else f"{_CONSOLE} {_FROM_THE_EMMC}"
        return fit.Linux(
            kernel=options.kernel or linux.kernel(),
            dtb=dtb or linux.stock_device_tree(),
            initramfs=options.initramfs,
            bootargs=options.bootargs or bootargs,
        )
    cores = f"nr_cpus={options.cores}"
    ours = build_linux(folder, config, "cna", kernel_args=cores, dtb=dtb, ipv6=True)
    return replace(ours, bootargs=options.bootargs or ours.bootargs)

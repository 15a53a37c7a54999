# SPDX-License-Identifier: BSD-3-Clause
"""Chooses and builds the software that a board runs in each mode."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cna.config
from build import baseline, initramfs, lab_vendor, linux, releases
from build.debian.kernel import DebianKernel
from build.firmware import firmware
from build.image import lab_emmc
from build.image.devicetree import cna_dtb
from build.image.fit import linux_fit
from build.image.hab_keys import HabKeys
from build.image.hardware import Firmware, flash_image
from build.image.trust import trust_of
from build.paths import CHECKOUT
from build.service import LINKED
from cna.config import Config
from cna.config.model import AGENT_SECURE_MIB
from cna.fit import Linux

# Level 5 puts warnings on the console, where tests look for them. With fixed
# addresses, QEMU translates a program's code once rather than at every run.
KERNEL_ARGUMENTS = "console=ttymxc0,115200 loglevel=5 norandmaps rdinit=/init"


def load_config(
    path: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    service: str | Path = LINKED,
) -> Config:
    path = path or Path(os.environ.get("CNA_CONFIG") or CHECKOUT / "cna.toml")
    config = cna.config.load(path)
    if settings:
        config = config.derive(settings)
    if service != LINKED and config.memory.secure_mib < AGENT_SECURE_MIB:
        config = config.derive({"memory.secure_mib": AGENT_SECURE_MIB})
    config.check_lab()
    return config


def source_root(given: Path | None) -> Path:
    """The tree that BL31 and U-Boot are built from."""
    return (given or Path(os.environ.get("CNA_FIRMWARE_ROOT") or CHECKOUT)).resolve()


def build_linux(
    folder: Path,
    config: Config,
    mode: str,
    *,
    kernel_args: str = "",
    driver: bool = True,
    module: bool = False,
    kernel: DebianKernel | None = None,
    modules: Sequence[str] = (),
    dtb: Path | None = None,
    ipv6: bool = False,
    files: initramfs.Files | None = None,
) -> Linux:
    """Build what is missing, and write initramfs.cpio in `folder`."""
    root_file_system = initramfs.build(
        folder / "initramfs.cpio",
        config,
        patched_driver=mode != "stock",
        load_driver=driver,
        module=module or (kernel is not None and mode == "cna"),
        kernel=kernel,
        modules=[*modules, "fec"] if mode == "stock" else modules,
        ipv6=ipv6,
        files=files,
    )
    if kernel:
        dtb = dtb or kernel.dtb
    return Linux(
        kernel=kernel.image if kernel else linux.kernel(),
        dtb=dtb or (cna_dtb() if mode == "cna" else linux.stock_device_tree()),
        initramfs=root_file_system,
        bootargs=f"{KERNEL_ARGUMENTS} {kernel_args}".strip(),
    )


def build_emmc(
    folder: Path,
    config: Config,
    mode: str,
    system: Linux | bytes,
    *,
    service: str | Path = LINKED,
    firmware_root: Path | None = None,
    bl31: Path | None = None,
    rootfs: Path | None = None,
    marked: bool = True,
    spl: bool = False,
    hab_keys: HabKeys | None = None,
) -> Path:
    """Build what is missing, and write emmc.img in `folder`. Bytes are a whole FIT.

    With `spl` it has the flash.bin of `make image`, from placeholders and so marked.
    """
    trust = None
    root = source_root(firmware_root)
    if mode == "cna":
        bl31 = bl31 or firmware(config, root, service).bin
        bl31_address = config.secure_base
        trust = trust_of(config, service)
    else:
        bl31 = bl31 or baseline.build()
        bl31_address = baseline.BL31_BASE
    if isinstance(system, bytes):
        slot = system
    elif trust:
        sign = releases.image if marked else linux_fit
        slot = sign(system, releases.release(board=trust.board))
    else:
        slot = linux_fit(system)
    flash = None
    if spl:
        with lab_vendor.vendor_files() as vendor:
            flash = flash_image(
                Firmware(
                    bl31,
                    bl31_address,
                    vendor,
                    hab=hab_keys is not None,
                    trust=trust,
                    hab_keys=hab_keys,
                    config=config,
                    root=root,
                )
            )
    return lab_emmc(
        slot,
        bl31=bl31,
        bl31_address=bl31_address,
        output=folder / "emmc.img",
        trust=trust,
        root=root,
        rootfs=rootfs,
        flash=flash,
    )

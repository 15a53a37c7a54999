# SPDX-License-Identifier: BSD-3-Clause
"""The images for a real Nitrogen8M: flash.bin and the eMMC's user area."""

from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from build import sbom, uboot
from build.image import hab, hab_signing, layout, uuu
from build.image.emmc import write_root, write_user_area
from build.image.files import replacing, writing
from build.image.fit import firmware_fit
from build.image.flash import fit_of, flash_bin, rom_loader
from build.image.hab_keys import HabKeys
from build.image.trust import Trust
from build.image.vendor import PLACEHOLDER_MARK, VendorFiles
from build.paths import CHECKOUT
from cna.config import Config
from cna.firmware_anchor import with_anchor
from cna.firmware_tree import DEFAULT_VERSION, Version

UNFIT_SUFFIX = ".DO-NOT-FLASH"
FLASH, MIGRATE, BURN, CLOSE = "flash", "migrate", "burn-srk-hash", "close"
# The last MiB is for the backup partition table.
SPACE_BESIDE_ROOT_MIB = layout.ROOT.offset // layout.MIB + 1


@dataclass(frozen=True)
class Firmware:
    """All that flash.bin is made from."""

    bl31: Path
    bl31_address: int
    vendor: VendorFiles
    ranks: int = 2
    hab: bool = False
    trust: Trust | None = None
    hab_keys: HabKeys | None = None  # with `hab`
    config: Config | None = None  # for SPL's anchor
    version: Version = DEFAULT_VERSION
    root: Path = CHECKOUT  # of U-Boot proper's sources

    def spl(self) -> Path:
        """As compiled, with a blank anchor."""
        return uboot.build_spl(
            self.vendor.timing_files, ranks=self.ranks, hab=self.hab, root=self.root
        )


@dataclass(frozen=True)
class Images:
    flash: Path
    emmc: Path
    slot: Path
    recovery: Path  # the FIT in `flash`

    @property
    def bill(self) -> Path:
        return self.flash.with_name(self.flash.name + sbom.SUFFIX)

    def script(self, name: str) -> Path:
        unfit = UNFIT_SUFFIX if self.flash.name.endswith(UNFIT_SUFFIX) else ""
        return self.flash.with_name(f"{name}.uuu{unfit}")


def write_images(
    folder: Path, firmware: Firmware, slot: bytes, rootfs: Path | None = None
) -> Images:
    """Write the images. A placeholder among the inputs marks every one's name."""
    flash = flash_image(firmware)

    suffix = UNFIT_SUFFIX if firmware.vendor.has_placeholder else ""
    images = Images(
        flash=folder / f"flash.bin{suffix}",
        emmc=folder / f"emmc.img{suffix}",
        slot=folder / f"linux.itb{suffix}",
        recovery=folder / f"recovery.itb{suffix}",
    )
    scripts = _scripts(images, firmware, len(flash))
    # Those of an earlier build would close a part for other firmware, or describe it.
    for path in (*map(images.script, (FLASH, MIGRATE, BURN, CLOSE)), images.bill):
        with writing(path):
            path.unlink(missing_ok=True)
    with replacing(images.emmc) as image:
        _write_emmc(image, slot, rootfs)
    files = {images.flash: flash, images.slot: slot, images.recovery: fit_of(flash)}
    for path, content in (*files.items(), *scripts):
        with replacing(path) as image:
            image.write(content)
    return images


def _scripts(images: Images, firmware: Firmware, size: int) -> list[tuple[Path, bytes]]:
    flash, updates = images.flash.name, firmware.trust is not None
    texts = {
        FLASH: uuu.flashing(flash, size, images.emmc.name, updates),
        MIGRATE: uuu.migrating(flash, size, updates),
    }
    if keys := firmware.hab_keys:
        texts[BURN] = uuu.burning(keys.srk_hash)
        texts[CLOSE] = uuu.closing(keys.srk_hash, flash, size)
    return [(images.script(name), text.encode()) for name, text in texts.items()]


def flash_image(firmware: Firmware) -> bytes:
    vendor = firmware.vendor
    spl, config = firmware.spl().read_bytes(), firmware.config
    if config and config.update.firmware_key:
        spl = with_anchor(spl, config, firmware.version.security)
    fit = firmware_fit(
        firmware.bl31,
        firmware.bl31_address,
        firmware.trust,
        firmware.root,
        firmware.version,
    )
    if firmware.hab:
        fit = hab.with_ivt(fit)
    flash = flash_bin(rom_loader(spl, vendor), fit)
    if firmware.hab_keys:
        flash = hab_signing.signed(flash, firmware.hab_keys)
    if vendor.has_placeholder:
        # A mark that outlives a new name, where the boot ROM expects a header.
        return PLACEHOLDER_MARK + flash[len(PLACEHOLDER_MARK) :]
    return flash


def _write_emmc(image: BinaryIO, slot: bytes, rootfs: Path | None) -> None:
    rootfs_mib = -(-rootfs.stat().st_size // layout.MIB) if rootfs else 0
    size = (SPACE_BESIDE_ROOT_MIB + max(rootfs_mib, 1)) * layout.MIB
    write_user_area(image, 0, size, slot)
    if rootfs:
        write_root(image, 0, rootfs)

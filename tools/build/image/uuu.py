# SPDX-License-Identifier: BSD-3-Clause
"""Scripts for NXP's uuu, which has the vendor's U-Boot write the eMMC and fuses.

That U-Boot's facts are from boundarydevices/u-boot, branch boundary-v2022.04:
configs/nitrogen8m_2g_defconfig, cmd/fuse.c, and for the fuses
doc/imx/habv4/guides/mx8m_mx8mm_secure_boot.txt. It takes commands of 64 bytes.
"""

from collections.abc import Sequence

from build.image import layout

FLASHER = "flasher.bin"

_SRK_HASH_BANK, _WORDS_PER_BANK = 6, 4
_SEC_CONFIG = "1 3 0x02000000"
# CONFIG_FASTBOOT_BUF_ADDR, and free memory well above it.
_DOWNLOADED, _READ_BACK = 0x40480000, 0x48000000
_FIRST_SECTOR = layout.FLASH_OFFSET // layout.SECTOR
_SECTORS = layout.BOOT_PARTITION_SIZE // layout.SECTOR - _FIRST_SECTOR
# For the steps that move data, in milliseconds.
_SLOW = "FB[-t 120000]:"


def flashing(flash: str, flash_size: int, emmc: str, updates: bool) -> str:
    lines = [
        "FB: ucmd mmc dev 0 0",
        # This sends zeros too, and so clears the firmware slots: libuuu/sparse.cpp.
        f"{_SLOW} flash -raw2sparse emmc {emmc}",
        *_write_boot_partition(flash, flash_size, updates),
    ]
    return _script("Writes CNA to the eMMC, over all that is there.", lines)


def migrating(flash: str, flash_size: int, updates: bool) -> str:
    lines = ["FB: ucmd mmc dev 0 0", *_write_boot_partition(flash, flash_size, updates)]
    return _script("Writes boot partition 1. The user area and the RPMB stay.", lines)


def _write_boot_partition(flash: str, flash_size: int, updates: bool) -> list[str]:
    lines = [
        f"FB: ucmd setenv fastboot_raw_partition_cna {_FIRST_SECTOR} {_SECTORS} "
        "mmcpart 1",
        f"{_SLOW} flash cna {flash}",
        *_compare_with_boot_partition(flash_size),
        "FB: ucmd mmc partconf 0 1 1 0",
    ]
    if updates:
        lines += [
            "# PERMANENT: the card ignores its reset line, which Linux could pull.",
            "FB: ucmd mmc rst-function 0 2",
        ]
    return lines


def burning(srk_hash: Sequence[int]) -> str:
    words = _fuse_words(srk_hash)
    lines = [
        "# Each word must be blank, or be this one from an interrupted run.",
        *(
            f"FB: ucmd fuse cmp {at} 0 || fuse cmp {at} {value}"
            for at, value in words.items()
        ),
        *(f"FB: ucmd {command}" for command in fuse_commands(srk_hash)),
    ]
    return _script("PERMANENT: burns the hash of your HAB keys.", lines)


def closing(srk_hash: Sequence[int], flash: str, flash_size: int) -> str:
    lines = [
        "# Stop unless the fuses have the hash, and the eMMC this signed firmware.",
        *(
            f"FB: ucmd fuse cmp {at} {value}"
            for at, value in _fuse_words(srk_hash).items()
        ),
        f"FB: download -f {flash}",
        *_compare_with_boot_partition(flash_size),
        f"FB: ucmd fuse prog -y {_SEC_CONFIG}",
    ]
    return _script(
        "PERMANENT: closes the part. No uuu script works on it after this.", lines
    )


def fuse_commands(srk_hash: Sequence[int]) -> list[str]:
    return [f"fuse prog -y {at} {value}" for at, value in _fuse_words(srk_hash).items()]


def _fuse_words(srk_hash: Sequence[int]) -> dict[str, str]:
    """Each value by its bank and word."""
    first = _SRK_HASH_BANK * _WORDS_PER_BANK
    return {
        "{} {}".format(*divmod(number, _WORDS_PER_BANK)): f"{value:#010x}"
        for number, value in enumerate(srk_hash, first)
    }


def _compare_with_boot_partition(size: int) -> list[str]:
    sectors = -(-size // layout.SECTOR)
    return [
        "FB: ucmd mmc dev 0 1",
        f"{_SLOW} ucmd mmc read {_READ_BACK:#x} {_FIRST_SECTOR:#x} {sectors:#x}",
        f"{_SLOW} ucmd cmp.b {_DOWNLOADED:#x} {_READ_BACK:#x} {size:#x}",
    ]


def _script(purpose: str, lines: Sequence[str]) -> str:
    start = [
        "uuu_version 1.4.193",
        f"# {purpose}",
        f"# Needs {FLASHER} beside it: docs/guide/flashing.md in CNA.",
        f"SDP: boot -f {FLASHER}",
        "SDPV: delay 1000",
        f"SDPV: write -f {FLASHER} -skipspl",
        "SDPV: jump",
    ]
    return "\n".join([*start, *lines, "FB: done", ""])

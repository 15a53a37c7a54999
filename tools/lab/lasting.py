# SPDX-License-Identifier: BSD-3-Clause
"""The files in which the emulated board keeps its fuses and its eMMC's state."""

import struct
from collections.abc import Mapping, Sequence
from pathlib import Path

_FUSES_FORMAT = b"i.MX8MQ fuses v1"
_FUSE_WORDS = 256
# Banks 6 and 7: doc/imx/habv4/guides/mx8m_spl_secure_boot.txt in U-Boot.
_SRK_HASH_WORD = 24
_EXT_CSD_FORMAT = b"eMMC EXT_CSD v1\0"
_FROM_BOOT_PARTITION_1 = 0x48
_RST_N_IGNORED = 2


def fuses_file(emmc: Path) -> Path:
    return emmc.with_name(f"{emmc.name}.fuses")


def rpmb_file(emmc: Path) -> Path:
    return emmc.with_name(f"{emmc.name}.rpmb")


def ext_csd_file(emmc: Path) -> Path:
    return emmc.with_name(f"{emmc.name}.ext_csd")


def machine_properties(emmc: Path) -> dict[str, str]:
    return {
        "fuses-file": str(fuses_file(emmc)),
        "rpmb-file": str(rpmb_file(emmc)),
        "ext-csd-file": str(ext_csd_file(emmc)),
        "user-wp-file": str(emmc.with_name(f"{emmc.name}.user_wp")),
    }


def provision_for_updates(emmc: Path) -> None:
    """Have a new card ignore its reset line for good: docs/guide/flashing.md."""
    file = ext_csd_file(emmc)
    if not file.exists():
        settings = struct.pack("B4xB", _FROM_BOOT_PARTITION_1, _RST_N_IGNORED)
        file.write_bytes(_EXT_CSD_FORMAT + settings)


def srk_hash_words(srk_hash: Sequence[int]) -> dict[int, int]:
    return dict(enumerate(srk_hash, _SRK_HASH_WORD))


def write_fuses(file: Path, words: Mapping[int, int]) -> None:
    """Make a part in which just these words, by number, are burnt."""
    values = [words.get(number, 0) for number in range(_FUSE_WORDS)]
    file.write_bytes(_FUSES_FORMAT + struct.pack(f"<{_FUSE_WORDS}I", *values))

# SPDX-License-Identifier: BSD-3-Clause
"""The files that a real board needs and that the user must supply."""

from dataclasses import dataclass
from pathlib import Path

from build.image.files import read_input
from build.image.layout import KIB
from build.step import BuildError

# In the order and the space in which SPL looks for them after its own end
# (drivers/ddr/imx/phy/helper.c in U-Boot).
DDR_FIRMWARE = {
    "lpddr4_pmu_train_1d_imem.bin": 32 * KIB,
    "lpddr4_pmu_train_1d_dmem.bin": 16 * KIB,
    "lpddr4_pmu_train_2d_imem.bin": 32 * KIB,
    "lpddr4_pmu_train_2d_dmem.bin": 16 * KIB,
}
# The boot ROM looks for SPL 104 KiB after it (tools/imx8mimage.c in U-Boot).
HDMI_FIRMWARE = "signed_hdmi_imx8m.bin"
HDMI_SPACE = 104 * KIB
HDMI_IVT_OFFSET = 0x400
TIMING_FILES = ("lpddr4_timing_8mq.c", "lpddr4_timing_ch2.h")

ORIGINS = {
    "NXP's firmware-imx package, firmware/ddr/synopsys/": tuple(DDR_FIRMWARE),
    "NXP's firmware-imx package, firmware/hdmi/cadence/": (HDMI_FIRMWARE,),
    "github.com/boundarydevices/u-boot, branch boundary-v2022.04, "
    "board/boundary/common/": TIMING_FILES,
}
ALL_FILES = (*DDR_FIRMWARE, HDMI_FIRMWARE, *TIMING_FILES)

# A file that holds this only stands in for the real one.
PLACEHOLDER_MARK = b"CNA PLACEHOLDER: DO NOT FLASH"


@dataclass(frozen=True)
class VendorFiles:
    """A folder that has them all. Raises BuildError, saying what it lacks."""

    folder: Path

    def __post_init__(self) -> None:
        self._check_presence()
        for name, space in {**DDR_FIRMWARE, HDMI_FIRMWARE: HDMI_SPACE}.items():
            self._check_size(name, space)

    def read(self, name: str) -> bytes:
        return read_input(self.folder / name, "a vendor file")

    @property
    def timing_files(self) -> list[Path]:
        return [self.folder / name for name in TIMING_FILES]

    @property
    def has_placeholder(self) -> bool:
        return any(PLACEHOLDER_MARK in self.read(name) for name in ALL_FILES)

    def _check_presence(self) -> None:
        lines = []
        for origin, names in ORIGINS.items():
            if missing := [n for n in names if not (self.folder / n).is_file()]:
                lines += [f"  from {origin}", *(f"    {name}" for name in missing)]
        if lines:
            raise BuildError(
                "\n".join(
                    [
                        "a board needs files that CNA cannot ship. "
                        f"Copy these into {self.folder}/",
                        *lines,
                        "or name another folder with VENDOR=: docs/guide/flashing.md.",
                    ]
                )
            )

    def _check_size(self, name: str, space: int) -> None:
        size = len(self.read(name))
        least = HDMI_IVT_OFFSET + 1 if name == HDMI_FIRMWARE else 1
        if not least <= size <= space:
            raise BuildError(
                f"{self.folder / name} has {size} bytes, not {least} to {space}. "
                "Is it the i.MX8MQ's?"
            )

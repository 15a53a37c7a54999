# SPDX-License-Identifier: BSD-3-Clause
"""Placeholders for the vendors' files. With them SPL builds, but starts no real DRAM.

Each holds PLACEHOLDER_MARK, so whatever is built from them is marked too.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from build.image.layout import KIB
from build.image.vendor import (
    DDR_FIRMWARE,
    HDMI_FIRMWARE,
    PLACEHOLDER_MARK,
    TIMING_FILES,
    VendorFiles,
)

_INCLUDES = (
    "#include <config.h>\n#include <linux/kernel.h>\n#include <asm/arch/ddr.h>\n"
)
# Only what the model's PHY looks at: each training's rate, in its message block.
_TIMINGS = """\
#include "lpddr4_timing_ch2.h"
#define MESSAGE(rate) (struct dram_cfg_param[]){ { 0x54003, rate } }
#define TRAINING(rate, firmware) \\
	{ .drate = rate, .fw_type = firmware, .fsp_cfg = MESSAGE(rate), .fsp_cfg_num = 1 }
static struct dram_cfg_param settings[] = {
	{ DDRC_MSTR(0), 0x20 }, /* LPDDR4 */
	{ DDRC_ADDRMAP0(0), 0xC0DE0000 + CONFIG_DDR_RANK_BITS },
};
static struct dram_fsp_msg trainings[] = {
	TRAINING(3200, FW_1D_IMAGE),
	TRAINING(400, FW_1D_IMAGE),
	TRAINING(3200, FW_2D_IMAGE),
};
struct dram_timing_info dram_timing_ch2 = {
	.ddrc_cfg = settings,
	.ddrc_cfg_num = ARRAY_SIZE(settings),
	.fsp_msg = trainings,
	.fsp_msg_num = ARRAY_SIZE(trainings),
};
"""


def placeholder(name: str) -> bytes:
    return bytes(KIB) + 2 * (PLACEHOLDER_MARK + name.encode())


def write_vendor_files(folder: Path) -> VendorFiles:
    for name in (*DDR_FIRMWARE, HDMI_FIRMWARE):
        (folder / name).write_bytes(placeholder(name))
    for name, text in zip(TIMING_FILES, (_TIMINGS, _INCLUDES), strict=True):
        (folder / name).write_text(f"/* {PLACEHOLDER_MARK.decode()} */\n{text}")
    return VendorFiles(folder)


@contextmanager
def vendor_files() -> Iterator[VendorFiles]:
    with TemporaryDirectory(prefix="cna-") as scratch:
        yield write_vendor_files(Path(scratch))

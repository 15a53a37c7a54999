# SPDX-License-Identifier: BSD-3-Clause
"""An unprotected BL31, to compare CNA with and to run the stock driver on."""

from pathlib import Path

from build.firmware import build_bl31

PLAT = "imx8mq_baseline"
PLATFORM_DIR = Path(__file__).with_name("plat")
# In OCRAM, as upstream's platform_def.h has it.
BL31_BASE = 0x910000


def build() -> Path:
    return build_bl31(PLATFORM_DIR, PLAT).bin

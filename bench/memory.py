# SPDX-License-Identifier: BSD-3-Clause
"""How much secure memory the firmware takes."""

from elftools.elf.elffile import ELFFile

from bench.rig import Measurement
from bench.setups import CNA

_MIB = 1 << 20


def measure() -> Measurement:
    """BL31 has no heap, so what the linker placed is all that it ever uses."""
    config = CNA.config()
    with CNA.firmware().elf.open("rb") as file:
        segments = ELFFile(file).iter_segments("PT_LOAD")
        end = max(each["p_vaddr"] + each["p_memsz"] for each in segments)
    used = end - config.secure_base
    return Measurement(
        {"reserved_mib": max(config.secure_size, used) / _MIB, "used_mib": used / _MIB}
    )

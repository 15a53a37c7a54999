# SPDX-License-Identifier: BSD-3-Clause
"""Root in Linux reaches neither ENET, nor the carve-out, nor what guards them."""

import pytest
import soc_map as soc
from lockdown_probes import (
    BUS_ERROR,
    CORES,
    EmmcDma,
    devmem_statuses,
    machine_name,
    peek,
    peek_word,
)
from raw_emmc import SECTOR

REGISTERS = {
    "enet": soc.ENET + 0x0E4,
    "csu": soc.CSU,
    "tzasc": soc.TZASC + 0x108,
    "rdc": soc.RDC + 0x204,
    "src": soc.SRC + 0x00C,
    "gpc": soc.GPC + 0x030,
    "counter": soc.COUNTER_CONTROL,
    "romcp": soc.ROMCP,
    "ddrc": soc.DDRC,
    "fuses": soc.FUSE_SHADOWS + 0x10 * 128,
    "snvs": soc.SNVS_GPR + 12,
}
# The CSU's numbers for them, then for the debug port and ROMCP's second entry.
# From TF-A's imx_sec_def.h.
SLAVES = (94, 30, 56, 29, 25, 26, 44, 17, 115, 21, 23, 121, 122)
LOCK = 1 << 31


def closed_places(config):
    base, size = config.secure_base, config.secure_size
    return {
        "carve-out": base,
        "carve-out-end": base + size - 4,
        "carve-out-alias": base + soc.DRAM_SIZE,
        "ram-alias": soc.DRAM + soc.DRAM_SIZE,
        **REGISTERS,
    }


MEMORY = ("carve-out", "carve-out-end", "carve-out-alias", "ram-alias")
# uSDHC has 32 address bits, and the carve-out's alias lies above them.
DMA_TARGETS = {
    "memory": ("carve-out", "ram-alias"),
    "registers": tuple(REGISTERS),
}


def test_dev_mem_reaches_linuxs_own_ram(board):
    assert devmem_statuses(board, f"{board.config.secure_base - 4:#x}") == [0] * CORES
    with machine_name(board) as address:
        name = int.from_bytes(b"cpu", "little")
        assert devmem_statuses(board, f"{address:#x} 32 {name:#x}") == [0] * CORES
        assert board.run("uname -m").output == "cpu\n"


@pytest.mark.guarantee("G5")
@pytest.mark.parametrize("place", [*MEMORY, *REGISTERS])
def test_dev_mem_cannot_reach(target, place):
    address = closed_places(target.config)[place]
    for access in (f"{address:#x}", f"{address:#x} 32 0"):
        assert devmem_statuses(target, access) == [BUS_ERROR] * CORES
        target.assert_trusted_answers()


def test_dma_reaches_linuxs_own_ram(board):
    with machine_name(board) as address, EmmcDma(board) as dma:
        assert dma.read(address)
        assert dma.sector.startswith(b"aarch64\0")
        assert dma.write(address, b"dma\0")
        assert board.run("uname -m").output == "dma\n"


@pytest.mark.guarantee("G5")
@pytest.mark.parametrize("kind", DMA_TARGETS)
def test_dma_cannot_reach(board, kind):
    with EmmcDma(board) as dma:
        for place in DMA_TARGETS[kind]:
            address = closed_places(board.config)[place]
            changed = bytes(byte ^ 0xFF for byte in peek(board, address, 4))
            assert not dma.read(address), place
            assert dma.sector == bytes(SECTOR), place
            board.assert_trusted_answers()
            assert not dma.write(address, changed), place
            assert peek(board, address, 4) != changed, place
            board.assert_trusted_answers()


@pytest.mark.guarantee("G5")
def test_tzasc_cannot_be_switched_out(target):
    """IOMUXC's GPRs stay open to Linux, and hold TZASC's enable bit."""
    target.run(f"devmem {soc.GPR10:#x} 32 0")
    carve_out = f"{target.config.secure_base:#x}"
    assert devmem_statuses(target, carve_out) == [BUS_ERROR] * CORES
    target.assert_trusted_answers()


def test_csu_is_locked(board):
    """Until the next reset, not even the secure world can change a setting."""
    words = peek(board, soc.CSU, 256)
    levels = [int.from_bytes(words[n : n + 2], "little") for n in range(0, 256, 2)]
    assert levels == [0x133 if slave in SLAVES else 0x1FF for slave in range(128)]
    assert peek_word(board, soc.CSU_SA) & 0xAAAA_AAAA == 0xAAAA_AAAA


def test_tzasc_is_locked(board):
    all_regions, boot_lock = LOCK | 15, 1 << 23
    assert peek_word(board, soc.TZASC + 0x8) == all_regions
    assert peek_word(board, soc.TZASC + 0xC) & 1
    assert peek_word(board, soc.GPR1) & boot_lock


def test_m4_is_in_reset_and_locked_out_of_enets_domain(board):
    m4, enet = soc.RDC + 0x200 + 4 * 1, soc.RDC + 0x400 + 4 * 94
    assert not board.get_switch("/machine", "m4-running")
    assignment, permissions = peek_word(board, m4), peek_word(board, enet)
    assert assignment & permissions & LOCK
    assert permissions >> 2 * (assignment & 3) & 3 == 0

# SPDX-License-Identifier: BSD-3-Clause
"""Root in Linux reaches neither ENET, nor the carve-out, nor what guards them."""

import pytest
import soc_map as soc
from lockdown_probes import (
    BUS_ERROR,
    CORES,
    REGISTERS,
    EmmcDma,
    closed_places,
    devmem_statuses,
    machine_name,
    peek,
    peek_word,
)
from raw_emmc import SECTOR

# The CSU's numbers for them, then for the debug port and ROMCP's second entry.
# From TF-A's imx_sec_def.h.
SLAVES = (94, 30, 56, 29, 25, 26, 44, 17, 115, 21, 23, 7, 121, 122)
PAD_SLAVES, WATCHDOG_SLAVE, PLL_SLAVE, CAAM_SLAVE = (19, 20), 8, 22, 114
LOCK = 1 << 31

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


@pytest.mark.guarantee("G5")
def test_dev_mem_reaches_caam_only_if_that_is_left_open(target):
    """Its controls, and each of its job rings."""
    status = BUS_ERROR if target.config.lockdown.caam else 0
    for page in range(4):
        address = soc.CAAM + 0x1000 * page + 0xC
        assert devmem_statuses(target, f"{address:#x}") == [status] * CORES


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
    """IOMUXC's GPRs hold its enable bit. Without lockdown.pads, they are open."""
    written = target.run(f"devmem {soc.GPR10:#x} 32 0", check=False)
    assert written.status == (BUS_ERROR if target.config.lockdown.pads else 0)
    carve_out = f"{target.config.secure_base:#x}"
    assert devmem_statuses(target, carve_out) == [BUS_ERROR] * CORES
    target.assert_trusted_answers()


def test_csu_is_locked(board):
    """Until the next reset, not even the secure world can change these."""
    words = peek(board, soc.CSU, 256)
    levels = [int.from_bytes(words[n : n + 2], "little") for n in range(0, 256, 2)]
    keys = board.config.lockdown
    closed = {
        *SLAVES,
        *(PAD_SLAVES if keys.pads else ()),
        *((WATCHDOG_SLAVE,) if keys.watchdog_seconds else ()),
        *((CAAM_SLAVE,) if keys.caam else ()),
    }
    expected = [0x133 if slave in closed else 0x1FF for slave in range(128)]
    # BL31 closes the PLLs later, if at all: test_lockdown_clocks.py.
    del levels[PLL_SLAVE], expected[PLL_SLAVE]
    assert levels == expected


@pytest.mark.guarantee("G5")
def test_every_dma_master_but_enet_is_non_secure_and_locked(board):
    """CAAM, master 16, is the first in the second register."""
    enet_non_secure = 1 << 2 * 8
    assert peek_word(board, soc.CSU_SA) == 0xFFFF_FFFF & ~enet_non_secure
    assert peek_word(board, soc.CSU_SA + 4) == 0xFFFF_FFFF


def test_the_gaskets_answer_a_refused_access_with_an_error(board):
    error_response, its_lock = 1 << 2, 1 << 18
    both = error_response | its_lock
    assert peek_word(board, soc.GPR10) & both == both


def test_tzasc_is_locked(board):
    all_regions, boot_lock, enable_lock = LOCK | 15, 1 << 23, 1 << 16
    assert peek_word(board, soc.TZASC + 0x8) == all_regions
    assert peek_word(board, soc.TZASC + 0xC) & 1
    assert peek_word(board, soc.GPR1) & boot_lock
    assert peek_word(board, soc.GPR10) & enable_lock


def test_m4_is_in_reset_and_locked_out_of_enets_domain(board):
    m4, enet = soc.RDC + 0x200 + 4 * 1, soc.RDC + 0x400 + 4 * 94
    assert not board.get_switch("/machine", "m4-running")
    assignment, permissions = peek_word(board, m4), peek_word(board, enet)
    assert assignment & permissions & LOCK
    assert permissions >> 2 * (assignment & 3) & 3 == 0

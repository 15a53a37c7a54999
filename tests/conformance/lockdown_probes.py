# SPDX-License-Identifier: BSD-3-Clause
"""Ways for root in Linux to reach a physical address, and for a test to watch."""

import re
import signal
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import raw_emmc
import soc_map as soc

from build import linux

CORES = 4
BUS = "/machine/bus"
BUS_ERROR = 128 + signal.SIGBUS
# In the root partition, which the lab leaves empty.
SPARE_SECTOR = 4_000_000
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
    "oscillator": soc.XTALOSC,
}

_USDHC_DRIVER = "/sys/bus/platform/drivers/sdhci-esdhc-imx"
_USDHC1 = "30b40000.mmc"
# struct uts_namespace has six names of 65 bytes, at or near its start.
_UTS_NAMES_SIZE = 6 * 65


def closed_places(config):
    base, size = config.secure_base, config.secure_size
    return {
        "carve-out": base,
        "carve-out-end": base + size - 4,
        "carve-out-alias": base + soc.DRAM_SIZE,
        "ram-alias": soc.DRAM + soc.DRAM_SIZE,
        **REGISTERS,
    }


def allow_standby(core, allowed):
    """A command. A core without PSCI's standby makes no SMC when it idles."""
    state = f"/sys/devices/system/cpu/cpu{core}/cpuidle/state1"
    return f"echo {not allowed:d} > {state}/disable"


def devmem_statuses(target, arguments):
    """Run devmem once on each core."""
    cores = " ".join(str(core) for core in range(CORES))
    devmem = f"taskset -c $core devmem {arguments} >/dev/null"
    script = f"for core in {cores}; do {devmem}; echo $?; done 2>/dev/null"
    return [int(status) for status in target.run(script).output.split()]


def devmem_script(writes):
    return " && ".join(f"devmem {address:#x} 32 {word:#x}" for address, word in writes)


def peek(board, address, size):
    """Read behind the guards' backs, as a debugger would."""
    with TemporaryDirectory() as scratch:
        dump = Path(scratch, "dump")
        board.qmp("pmemsave", val=address, size=size, filename=str(dump))
        return dump.read_bytes()


def peek_word(board, address):
    return int.from_bytes(peek(board, address, 4), "little")


@contextmanager
def machine_name(board):
    """The address of what `uname -m` prints: 8 bytes that are safe to change."""
    symbols = (linux.kernel_build() / "System.map").read_text()
    data, names = (
        int(re.search(rf"(\w+) \w {name}\n", symbols)[1], 16)
        for name in ("_sdata", "init_uts_ns")
    )
    iomem = board.run("cat /proc/iomem").output
    address = int(re.search(r"(\w+)-\w+ : Kernel data", iomem)[1], 16) + names - data
    address += peek(board, address, _UTS_NAMES_SIZE).index(b"aarch64\0")
    yield address
    board.run(f"devmem {address:#x} 64 {int.from_bytes(b'aarch64', 'little'):#x}")


class EmmcDma:
    """Root drives uSDHC1 through /dev/mem. Each call says whether the DMA worked."""

    def __init__(self, board):
        self._board = board

    def __enter__(self):
        self._board.run(f"echo {_USDHC1} > {_USDHC_DRIVER}/unbind")
        self._board.run(devmem_script(raw_emmc.select_card()))
        return self

    def __exit__(self, *exception):
        self._board.run(
            f"echo {_USDHC1} > {_USDHC_DRIVER}/bind"
            " && until [ -e /dev/mmcblk0p3 ]; do usleep 10000; done"
        )

    @property
    def sector(self):
        return raw_emmc.read_sector(self._board.emmc, SPARE_SECTOR)

    def read(self, address):
        """Copy from an address into `sector`."""
        raw_emmc.write_sector(self._board.emmc, SPARE_SECTOR, b"not read yet")
        return self._run(raw_emmc.memory_to_card(address, SPARE_SECTOR))

    def write(self, address, data):
        raw_emmc.write_sector(self._board.emmc, SPARE_SECTOR, data)
        return self._run(raw_emmc.card_to_memory(address, SPARE_SECTOR, size=len(data)))

    def _run(self, writes):
        script = f"{devmem_script(writes)} && devmem {raw_emmc.STATUS:#x}"
        status = int(self._board.run(script).output, 16)
        assert status & raw_emmc.TRANSFER_COMPLETE
        return not status & raw_emmc.DMA_ERROR

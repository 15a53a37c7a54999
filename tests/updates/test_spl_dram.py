# SPDX-License-Identifier: BSD-3-Clause
"""SPL's search for a mirror in DRAM, compiled for this host. No lab runs SPL."""

import ctypes
import mmap
import os
import subprocess

import pytest

from build.paths import CHECKOUT

SIZE = 2 << 30
MAP_FIXED = 0x10
HEADERS = {
    "linux/types.h": "#include <stdbool.h>\ntypedef unsigned long ulong;\n"
    "typedef unsigned u32;\n",
    "asm/io.h": "#define readl(at) (*(volatile unsigned *)(at))\n"
    "#define writel(value, at) (readl(at) = (value))\n",
}


@pytest.fixture(scope="module")
def find_mirror(pytestconfig, tmp_path_factory):
    sources = pytestconfig.getoption("firmware_root") or CHECKOUT
    folder = tmp_path_factory.mktemp("spl")
    for name, text in HEADERS.items():
        (folder / name).parent.mkdir()
        (folder / name).write_text(text)
    source = sources / "boot/u-boot/board/boundary/nitrogen8m/spl_dram.c"
    library = folder / "spl_dram.so"
    command = ["cc", "-O2", "-shared", "-fPIC", f"-I{folder}", "-o", library, source]
    subprocess.run(command, check=True)
    function = ctypes.CDLL(library).dram_find_mirror
    function.argtypes = [ctypes.c_void_p, ctypes.c_ulong]
    function.restype = ctypes.c_ulong
    return lambda dram: function(address_of(dram), SIZE)


@pytest.fixture
def dram():
    with mmap.mmap(-1, SIZE) as memory:
        yield memory


def address_of(memory):
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def mirror_first_page(dram, offset):
    map_page = ctypes.CDLL(None).mmap
    map_page.restype = ctypes.c_void_p
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED | MAP_FIXED
    with os.fdopen(os.memfd_create("page"), "r+b") as page:
        page.truncate(mmap.PAGESIZE)
        for address in (address_of(dram), address_of(dram) + offset):
            place = (ctypes.c_void_p(address), ctypes.c_size_t(mmap.PAGESIZE))
            source = (page.fileno(), ctypes.c_long(0))
            assert map_page(*place, access, flags, *source) == address


@pytest.mark.parametrize("bit", [16, 28, 29, 30])
def test_an_ignored_address_bit_is_found(find_mirror, dram, bit):
    mirror_first_page(dram, 1 << bit)
    assert find_mirror(dram) == 1 << bit


@pytest.mark.parametrize("word", [bytes(4), b"\xff" * 4, b"DRAM"], ids=bytes.hex)
def test_whole_dram_passes_and_is_unchanged_whatever_it_holds(find_mirror, dram, word):
    places = [0, *(1 << bit for bit in range(2, 31))]
    for at in places:
        dram[at : at + 4] = word
    assert find_mirror(dram) == 0
    assert {dram[at : at + 4] for at in places} == {word}

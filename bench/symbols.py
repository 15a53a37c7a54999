# SPDX-License-Identifier: BSD-3-Clause
"""Names the code that a sampled program counter is in."""

import bisect
import subprocess
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from build.step import CROSS_COMPILE

_KERNEL_SPACE = 1 << 63
# Each takes its size in x2. Linux's memmove ends up in its memcpy.
_COPY_ROUTINES = {
    "EL3": ("cna_port_copy", "mx8_abortable_copy", "memcpy"),
    "Linux": ("__memcpy", "__arch_copy_from_user", "__arch_copy_to_user"),
}


class Symbols:
    """Takes listings as nm, System.map and /proc/kallsyms write them."""

    def __init__(self, firmware: str, kernel: str, driver: str) -> None:
        listings = {"EL3": firmware, "Linux": kernel, "driver": driver}
        self._symbols = sorted(
            (int(words[0], 16), layer, words[2])
            for layer, listing in listings.items()
            for words in map(str.split, listing.splitlines())
            if len(words) >= 3 and words[1] in "tTwW" and not words[2].startswith("$")
        )
        self._addresses = [address for address, _, _ in self._symbols]
        in_firmware = [a for a, layer, _ in self._symbols if layer == "EL3"]
        self._firmware = range(in_firmware[0], in_firmware[-1] + 1)

    def copy_routines(self) -> list[int]:
        return [
            address
            for address, layer, name in self._symbols
            if name in _COPY_ROUTINES.get(layer, ())
        ]

    def name(self, address: int) -> str:
        if address < _KERNEL_SPACE and address not in self._firmware:
            return "user: pktgen"
        _, layer, name = self._symbols[bisect.bisect(self._addresses, address) - 1]
        return f"{layer}: {name}"

    def profile(self, samples: Mapping[int, int], total: float) -> dict[str, float]:
        """Share out `total` among the functions, the busiest first."""
        counts: Counter[str] = Counter()
        for address, count in samples.items():
            counts[self.name(address)] += count
        return {name: total * n / counts.total() for name, n in counts.most_common()}


def listing(elf: Path) -> str:
    command = [f"{CROSS_COMPILE}nm", "--defined-only", str(elf)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout

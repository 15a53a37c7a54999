# SPDX-License-Identifier: BSD-3-Clause
"""Several new boards, flashed with one fleet's image, on one wire with DHCP."""

import subprocess
from collections.abc import Mapping
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from build import releases
from build.qemu import qemu
from build.service import AGENT
from build.system import build_emmc, build_linux, load_config
from lab import provisioning
from lab.board import Board
from lab.dhcp import serving_dhcp
from lab.hub import Hub
from lab.segment import Segment

# The lab's own parties have the addresses above these.
_FIRST_SPARE = 6


def build_image(
    folder: Path,
    config: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    cores: int = 1,
) -> Path:
    """A signed eMMC image for a whole fleet. After it, a Rack downloads nothing."""
    given = {**releases.trusted_by_the_lab(), **(settings or {})}
    chosen = provisioning.for_a_fleet(load_config(config, given, AGENT))
    linux = build_linux(folder, chosen, "cna", kernel_args=f"nr_cpus={cores} lab.dhcp")
    qemu()
    return build_emmc(folder, chosen, "cna", linux, service=AGENT)


class Rack:
    """Closed parts with the serials 1 to `count`, which are booting.

    `config`, `settings` and `cores` are those that `image` was built with.
    """

    def __init__(
        self,
        image: Path,
        count: int,
        config: Path | None = None,
        settings: Mapping[str, Any] | None = None,
        cores: int = 1,
    ) -> None:
        self.segment = segment = Segment.of(load_config(config, settings, AGENT))
        self.boards: list[Board] = []
        leases: dict[str, str] = {}
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory(prefix="cna-")))
            hub = stack.enter_context(closing(Hub()))
            self.wire = hub.wire
            stack.enter_context(
                serving_dhcp(self.wire, segment.host, segment.network, leases)
            )
            for index in range(count):
                emmc = folder / f"emmc-{index + 1}.img"
                subprocess.run(["cp", "--sparse=always", image, emmc], check=True)
                addresses = {
                    "trusted.ip": segment.spare_ip(_FIRST_SPARE + 2 * index),
                    "linux.ip": segment.spare_ip(_FIRST_SPARE + 2 * index + 1),
                    "lab.host_ip": segment.host.ip,
                }
                board = Board(
                    config=config,
                    settings={**(settings or {}), **addresses},
                    service=AGENT,
                    updates=True,
                    fleet=True,
                    closed=True,
                    serial=index + 1,
                    cores=cores,
                    emmc=emmc,
                    answer_dhcp=False,
                    wait=False,
                )
                self.boards.append(stack.enter_context(board))
                leases |= {host.mac: host.ip for host in (board.trusted, board.linux)}
                stack.enter_context(hub.joined(board.wire))
            self._cleanup = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

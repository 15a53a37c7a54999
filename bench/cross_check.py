# SPDX-License-Identifier: BSD-3-Clause
"""Checks the peer inside QEMU against pktgen on the host's side.

Both measure the same firmware, the one in virtual time and the other in real
time, through a tap and a pty as if the board were real. The link is slow enough
for the emulator to fill it in real time.
"""

import json
import subprocess
import sys
from typing import Any

from bench import host_rig, lab_rig
from bench.rig import Figures, Flow, Measurement, Rig
from bench.setups import CNA
from build import pktgen
from build.paths import CHECKOUT
from lab import stand_in
from lab.board import Board
from lab.errors import LabError, MissingFeature

LINK_MBPS = 10
# More than the link carries, so that the wire sets the pace and not the sender.
_OVERLOAD = 1.05
_SECONDS = 3.0
FLOWS = {
    "linux_tx": Flow("linux", "tx"),
    "linux_rx": Flow("linux", "rx", load=_OVERLOAD),
    "trusted_tx": Flow("trusted", "tx"),
    "trusted_rx": Flow("trusted", "rx", load=_OVERLOAD),
}


def measure() -> Measurement:
    if reason := stand_in.unavailable():
        raise MissingFeature(reason)
    with lab_rig.boot(CNA) as rig:
        rig.set_link(LINK_MBPS)
        figures = _rates(rig, "peer")

    # Nothing can be downloaded from inside the namespace.
    pktgen.build_host()
    command = [*stand_in.NAMESPACE, sys.executable, "-m", __name__]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    if done.returncode != 0:
        raise LabError(f"the host's side of the cross-check failed:\n{done.stderr}")
    from_host: dict[str, Any] = json.loads(done.stdout.splitlines()[-1])
    return Measurement(figures | from_host)


def _rates(rig: Rig, side: str) -> Figures:
    return {
        f"{side}_{name}": rig.throughput([flow], _SECONDS).figures[f"{flow.world}_mbps"]
        for name, flow in FLOWS.items()
    }


def _measure_in_namespace() -> Figures:
    with Board(settings=CNA.settings, cores=1, answer_arp=False, wait=False) as board:
        board.wait_shell()
        lab_rig.set_link_speed(board, LINK_MBPS)
        address = f"{board.segment.probe().ip}/{board.config.lab.prefix_length}"
        with stand_in.as_hardware(board) as (interface, serial_port):
            subprocess.run(
                ["ip", "address", "add", address, "dev", interface], check=True
            )
            with host_rig.connect(CNA, interface, serial_port, stretch=1) as rig:
                return _rates(rig, "host")


if __name__ == "__main__":
    print(json.dumps(_measure_in_namespace()))

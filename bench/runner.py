# SPDX-License-Identifier: BSD-3-Clause
"""Runs experiments, with one boot for each set-up, and shows how far it is."""

import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from functools import partial
from itertools import groupby

from bench import cross_check, memory, tables
from bench.experiments import CROSS_CHECK, EXPERIMENTS, SECURE_MEMORY
from bench.rig import Measurement, Rig
from bench.setups import Setup
from lab.errors import MissingFeature

Connect = Callable[[Setup], AbstractContextManager[Rig]]

_WITHOUT_RIG = {SECURE_MEMORY: memory.measure, CROSS_CHECK: cross_check.measure}
_SHOWN = {
    "linux_mbps": "Linux {} Mbit/s",
    "trusted_mbps": "trusted {} Mbit/s",
    "instructions_a_frame": "{} instructions a frame",
    "rtt_p50_ms": "median {} ms",
    "rtt_p99_ms": "p99 {} ms",
    "flood_loss": "loses {} of requests",
    "onset_lost_ms": "{} ms of them at the onset",
    "cpu_percent": "core {}% busy",
    "peer_linux_tx": "Linux sends {} Mbit/s to the peer",
    "host_linux_tx": "{} to the host",
    "upload_seconds": "{} s to upload",
    "used_mib": "{} MiB in use",
}


def names(emulated: bool) -> list[str]:
    if emulated:
        return [*(each.name for each in EXPERIMENTS), *_WITHOUT_RIG]
    return [each.name for each in EXPERIMENTS if not each.needs_lab]


def run(
    chosen: Sequence[str], connect: Connect, measured: dict[str, Measurement]
) -> None:
    """Adds to `measured` as it goes, so that a failure loses nothing."""
    started = time.monotonic()

    def attempt(name: str, procedure: Callable[[], Measurement]) -> None:
        elapsed = time.monotonic() - started
        place = f"{chosen.index(name) + 1:3}/{len(chosen)}"
        print(f"[{place} {elapsed:4.0f} s] {name:38}", end=" ", flush=True)
        measured.pop(name, None)
        try:
            measured[name] = procedure()
        except MissingFeature as reason:
            print(f"skipped: {reason}", flush=True)
        else:
            print(_summary(measured[name]), flush=True)

    experiments = [each for each in EXPERIMENTS if each.name in chosen]
    for setup, group in groupby(experiments, lambda each: each.setup):
        print(f"Starting the {setup.name} board", flush=True)
        with connect(setup) as rig:
            for experiment in group:
                attempt(experiment.name, partial(experiment.procedure, rig))
    for name, procedure in _WITHOUT_RIG.items():
        if name in chosen:
            attempt(name, procedure)


def _summary(measurement: Measurement) -> str:
    return ", ".join(
        text.format(tables.number(measurement.figures[key]))
        for key, text in _SHOWN.items()
        if key in measurement.figures
    )

# SPDX-License-Identifier: BSD-3-Clause
"""Plots of the sweeps."""

from collections.abc import Callable, Iterable
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench import arithmetic
from bench.experiments import (
    DIRECTIONS,
    SWEEP_LOADS,
    SWEEP_SIZES,
    load_name,
    size_name,
)
from bench.results import Measurements

FILES = ("bench-frame-size.png", "bench-offered-load.png")

_GIGABIT = 1000
# Label, set-up, world and style. Lines that coincide must all stay visible.
_SERIES = (
    ("Baseline Linux", "stock", "linux", "#8c8c8c", "o", 9),
    ("Linux under CNA", "cna", "linux", "#0072b2", "s", 5),
    ("Trusted service", "cna", "trusted", "#d55e00", "^", 5),
)
_TITLES = {"tx": "The board sends", "rx": "The board receives"}


def draw(measured: Measurements, folder: Path, emulated: bool) -> None:
    where = "emulated board" if emulated else "real board"
    for name, fill in zip(FILES, (_frame_size, _offered_load), strict=True):
        figure = Figure(figsize=(8, 5.6), dpi=90, layout="constrained")
        axes = figure.subplots(2, 2, sharex=True, sharey="row")
        for column, way in enumerate(DIRECTIONS):
            rates, costs = axes[0][column], axes[1][column]
            rates.set_title(f"{_TITLES[way]} ({where})", fontsize=11)
            fill(measured, way, rates, costs)
        for each in axes.flat:
            each.grid(alpha=0.3)
            each.set_ylim(bottom=0)
            each.label_outer()
        handles, labels = axes[0][1].get_legend_handles_labels()
        if handles:
            figure.legend(handles, labels, loc="outside lower center", ncols=4)
        figure.savefig(folder / name, metadata={"Software": None})


def _plot(
    axes: Axes,
    measured: Measurements,
    points: Callable[[str], Iterable[tuple[float, str]]],
    key: str,
) -> None:
    """`points` gives a world's x values, each with its experiment."""
    for label, setup, world, colour, marker, size in _SERIES:
        figure = key.format(world=world)
        found = [
            (x, measured[name].figures[figure])
            for x, what in points(world)
            if (name := f"{setup}/{what}") in measured
            and figure in measured[name].figures
        ]
        if len(found) > 1:
            xs, ys = zip(*found, strict=True)
            axes.plot(xs, ys, label=label, color=colour, marker=marker, ms=size)


def _frame_size(measured: Measurements, way: str, rates: Axes, costs: Axes) -> None:
    def points(world: str) -> list[tuple[float, str]]:
        names = [size_name(world, way, size) for size in SWEEP_SIZES]
        return list(zip(frames, names, strict=True))

    frames = [arithmetic.frame_bytes(size) for size in SWEEP_SIZES]
    limit = [
        arithmetic.mbps(1 / arithmetic.slot_seconds(size, _GIGABIT), size)
        for size in SWEEP_SIZES
    ]
    rates.plot(frames, limit, "k:", label="The wire's limit", zorder=3)
    _plot(rates, measured, points, "{world}_mbps")
    _plot(costs, measured, points, "instructions_a_frame")
    rates.set_ylabel("UDP payload, Mbit/s")
    costs.set_ylabel("Instructions a delivered frame")
    costs.set_xlabel("Frame size, bytes")
    costs.set_xscale("log")
    costs.set_xticks(frames, [str(each) for each in frames])
    costs.minorticks_off()


def _offered_load(measured: Measurements, way: str, rates: Axes, costs: Axes) -> None:
    def points(world: str) -> list[tuple[float, str]]:
        return [(percent, load_name(world, way, percent)) for percent in SWEEP_LOADS]

    _plot(rates, measured, points, "{world}_mbps")
    _plot(costs, measured, points, "cpu_percent")
    rates.set_ylabel("UDP payload, Mbit/s")
    costs.set_ylabel("Core busy, %")
    costs.set_xlabel("Offered load, % of the link")

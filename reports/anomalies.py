"""The report on anomalies."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from matplotlib.figure import Figure as Canvas

from ..algorithms.seamatrix import SeaMatrix
from ..algorithms.timeaxis import TimeAxis
from ..algorithms.translation import tr
from .citations import HIGGS
from .layout import Figure, Report, Section

_MOST_FIGURES = 8


@dataclass(frozen=True, eq=False)
class Example:
    """One cell of a variable, before and after, on the steps of the raw series."""

    name: str
    units: str
    method: str
    lon: float
    lat: float
    time: TimeAxis
    raw: np.ndarray
    anomalies: np.ndarray

    @classmethod
    def of(cls, raw: SeaMatrix, anomalies: SeaMatrix, units: str, method: str) -> "Example":
        """At the sea cell nearest to the middle of the sea."""
        grid = raw.grid
        positions = grid.positions[raw.sea_cells]
        column = int(np.linalg.norm(positions - positions.mean(axis=0), axis=1).argmin())
        after = np.full(len(raw.time), np.nan)
        after[np.isin(raw.time.days, anomalies.time.days)] = anomalies.values[:, column]
        place = grid.lon[raw.sea_cells[column]], grid.lat[raw.sea_cells[column]]
        return cls(raw.name, units, method, *place, raw.time, raw.values[:, column].copy(), after)


def anomalies_report(examples: Sequence[Example]) -> Report:
    figures = [
        Figure(
            tr(
                "{name} at longitude {lon:.2f}, latitude {lat:.2f}: as given, and as anomalies "
                "({method}).",
                name=example.name,
                lon=example.lon,
                lat=example.lat,
                method=example.method,
            ),
            partial(_draw, example),
            2.7,
        )
        for example in examples[:_MOST_FIGURES]
    ]
    names = ", ".join(example.name for example in examples)
    summary = tr("The file holds the anomalies of: {names}.", names=names)
    return Report(
        tr("Anomalies"), summary, [Section(tr("In the middle of the sea"), figures)], HIGGS
    )


def _draw(example: Example, canvas: Canvas) -> None:
    before, after = canvas.subplots(2, sharex=True)
    slots = example.time.slots
    for axes, values, colour in ((before, example.raw, "C0"), (after, example.anomalies, "C1")):
        with_gaps = np.full(slots[-1] + 1, np.nan)
        with_gaps[slots] = values
        axes.plot(with_gaps, color=colour, linewidth=0.6)
    before.set_ylabel(example.units or example.name)
    after.set_ylabel(tr("Anomaly"))
    after.axhline(0, color="0.5", linewidth=0.5)
    marks = np.unique(np.searchsorted(slots, np.linspace(0, slots[-1], 5)))
    after.set_xticks(slots[marks], example.time[marks].labels())

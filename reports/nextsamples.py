"""The report on the positions that are proposed for the next survey."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from ..algorithms.sediment.targets import ClassTarget
from ..algorithms.survey_design.proposals import Proposals
from ..algorithms.translation import tr
from .layout import Figure, Report, Section, Table
from .maps import colormap
from .palettes import MAGMA_REVERSED

_MOST_NUMBERED = 30


def next_samples_report(found: Proposals) -> Report:
    points, model = found.table(), found.model
    summary = tr(
        "{count} positions are proposed, with the most useful first. {outside} of them lie outside "
        "the model's area of applicability.",
        count=len(points),
        outside=int((~points["applicable"]).sum()),
    )
    if model.assessment and not model.assessment.beats_the_mean(model.target):
        summary += " " + tr(
            "The model is not clearly better than the mean of its samples, so evenly spread "
            "positions may do as well."
        )
    headings = {
        "rank": tr("Rank"),
        **dict.fromkeys(("longitude", "x"), tr("Longitude") if "longitude" in points else "x"),
        **dict.fromkeys(("latitude", "y"), tr("Latitude") if "latitude" in points else "y"),
        "uncertainty": tr("Uncertainty"),
        "distance_km": tr("Nearest sample (km)"),
    }
    table = pd.DataFrame(points.filter(list(headings)))
    for name in table.columns[1:3]:
        table[name] = table[name].map("{:.5f}".format if "longitude" in points else "{:.1f}".format)
    caution = tr(
        "The gain comes from a Gaussian process that stands in for the model. Use it to compare "
        "positions and to see where more samples add little, and not as a forecast of the score."
    )
    blocks: list[str | Figure | Table] = [
        _map(found),
        _gains(points),
        caution,
        Table(tr("The positions, in order."), table.rename(columns=headings)),
    ]
    method = tr(
        "Greedy reduction of the map's error variance, weighted by the model's uncertainty."
    )
    return Report(tr("Next samples"), summary, [Section(tr("Positions"), blocks)], method)


def _map(found: Proposals) -> Figure:
    model = found.model
    plane_km = model.plane.km(found.places) if model.plane else found.places.on_plane_km()
    is_class = isinstance(model.target, ClassTarget)

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        east_km, north_km = plane_km.T
        cells = axes.scatter(
            east_km, north_km, s=22, c=found.uncertainty, cmap=colormap(MAGMA_REVERSED[:5])
        )
        label = tr("Uncertainty of the class") if is_class else tr("Width of the 95% interval")
        canvas.colorbar(cells, ax=axes, label=label, shrink=0.7)
        axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim(), aspect="equal")
        axes.set(xlabel=tr("East (km)"), ylabel=tr("North (km)"))
        if model.plane:
            sampled = np.asarray(model.plane_km)
            axes.scatter(sampled[:, 0], sampled[:, 1], s=3, c="black", lw=0, label=tr("Samples"))
        chosen = plane_km[found.cells]
        size = 130 if len(chosen) <= _MOST_NUMBERED else 20
        axes.scatter(
            chosen[:, 0],
            chosen[:, 1],
            s=size,
            c="white",
            edgecolors="C0",
            label=tr("Proposed"),
            clip_on=False,
        )
        for rank, (east, north) in enumerate(chosen if size > 20 else (), 1):
            axes.text(east, north, str(rank), ha="center", va="center_baseline", fontsize=6.5)
        canvas.legend(loc="outside lower center", ncols=2)

    return Figure(tr("The proposals, over the cells that they were chosen from."), draw, 5)


def _gains(points: pd.DataFrame) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.plot([0, *points["rank"]], [0, *100 * points["gain"].cumsum()], marker=".")
        axes.set(xlabel=tr("New samples"), ylabel=tr("Error variance removed (%)"), ylim=0, xlim=0)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))

    return Figure(
        tr("The expected gain, as a share of the error variance and the noise."), draw, 2.4
    )

"""The report on grain-size statistics."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter

from ..algorithms.grain_size.statistics import SAND_UM, Curves, micrometres
from ..algorithms.sediment.samples import PARTS
from ..algorithms.sediment.schemes import SIMPLIFIED_FOLK
from ..algorithms.translation import tr
from .citations import FOLK_WARD
from .layout import Figure, Report, Section, Table
from .ternary import ternary_figure

_MOST_CURVES = 200


def grain_size_report(curves: Curves, measures: pd.DataFrame) -> Report:
    summary = tr(
        "{complete} of {samples} samples have all their statistics.",
        complete=len(measures.dropna()),
        samples=len(measures),
    )
    if len(medians := measures["d50_um"].dropna()):
        summary += " " + tr(
            "The median grain size runs from {least:.4g} to {most:.4g} µm.",
            least=medians.min(),
            most=medians.max(),
        )
    blocks: list[Figure | Table] = [_curves_figure(curves)]
    if len(fractions := measures[list(PARTS)].dropna()):
        caption = tr("The samples on the Folk triangle, closed to 100%.")
        blocks.append(ternary_figure(caption, SIMPLIFIED_FOLK, fractions.to_numpy()))
    ranges = measures.agg(["count", "min", "median", "max"]).T.astype({"count": int}).reset_index()
    ranges.columns = [tr("Field"), tr("Samples"), tr("Lowest"), tr("Median"), tr("Highest")]
    blocks.append(Table(tr("The range of each statistic."), ranges))
    return Report(tr("Grain-size statistics"), summary, [Section(tr("Samples"), blocks)], FOLK_WARD)


def _curves_figure(curves: Curves) -> Figure:
    usable = np.flatnonzero(~np.isnan(curves.finer[:, 0]))
    shown = usable[:: -(-len(usable) // _MOST_CURVES)]
    edges = curves.edges_phi[shown]
    sizes = micrometres(np.where(np.isfinite(edges), edges, np.nan))

    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        axes.axvspan(*SAND_UM, color="#f6efd0", label=tr("Sand"))
        opacity = max(0.25, len(shown) ** -0.25)
        axes.plot(sizes.T, 100 * curves.finer[shown].T, color="C0", alpha=opacity, linewidth=0.8)
        axes.set(xscale="log", xlabel=tr("Grain size (µm)"), ylabel=tr("Finer (%)"), ylim=(0, 101))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda size, _: f"{size:g}"))
        axes.tick_params(which="minor", labelbottom=False)
        axes.legend(loc="upper left")

    return Figure(tr("The cumulative curves of {count} samples.", count=len(shown)), draw)

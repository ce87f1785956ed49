"""The reports on classified samples and on a classified raster."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ..algorithms.legend import MapClass
from ..algorithms.sediment.classifying import ClassMap
from ..algorithms.sediment.samples import Compositions, count_reasons
from ..algorithms.sediment.schemes import Scheme
from ..algorithms.translation import tr
from .citations import STEPHENS_DIESING
from .layout import Figure, Report, Section, Table
from .maps import draw_classes, panels_height
from .ternary import ternary_figure

_MOST_IN_LEGEND = 30


def samples_report(
    samples: Compositions, codes: pd.Series, scheme: Scheme, trace_percent: float
) -> Report:
    counts = np.array([(codes == entry.code).sum() for entry in scheme.classes])
    table = pd.DataFrame(
        {
            tr("Class"): [entry.label for entry in scheme.classes],
            tr("Samples"): counts,
            tr("Share (%)"): 100 * counts / counts.sum(),
        }
    )
    summary = tr(
        "{used} of {rows} rows are classified. The commonest class is {name}, with {share:.0%}.",
        used=counts.sum(),
        rows=len(codes),
        name=scheme.classes[counts.argmax()].name.lower(),
        share=counts.max() / counts.sum(),
    )
    caption = tr("The samples on the Folk triangle, closed to 100%.")
    blocks: list[Figure | Table] = [
        ternary_figure(caption, scheme, samples.percent, trace_percent),
        Table(tr("Samples in each class."), table),
    ]
    if reasons := count_reasons(samples.reasons):
        unusable = pd.DataFrame(reasons.items(), columns=[tr("Reason"), tr("Rows")])
        blocks.append(Table(tr("Rows without a class."), unusable))
    title = tr("Sediment samples: {scheme}", scheme=scheme.title)
    return Report(title, summary, [Section(tr("Classes"), blocks)], STEPHENS_DIESING)


def class_map_report(
    result: ClassMap, legend: Sequence[MapClass], scheme: Scheme, trace_percent: float
) -> Report:
    areas, view = result.table, result.overview
    table = pd.DataFrame(
        {
            tr("Class"): [entry.label for entry in legend],
            tr("Cells"): areas["cells"],
            tr("Area (km²)"): areas["area_km2"],
            tr("Share (%)"): 100 * areas["share"],
        }
    )
    largest = areas.loc[areas["share"].idxmax()]
    summary = tr(
        "The commonest class is {name}, on {share:.0%} of the mapped area.",
        name=largest["class_name"].lower(),
        share=largest["share"],
    )

    def draw(canvas: Canvas) -> None:
        draw_classes(canvas.subplots(), view.frame, view.image, legend)
        add_legend(canvas, [c for c, cells in zip(legend, areas["cells"], strict=True) if cells])

    caption = tr("An even sample of the cells, on the Folk triangle.")
    blocks: list[Figure | Table] = [
        Figure(tr("Sediment classes."), draw, panels_height(view.frame) + legend_height(legend)),
        Table(tr("The area of each class."), table),
        ternary_figure(caption, scheme, result.some_parts, trace_percent),
    ]
    title = tr("Sediment map: {scheme}", scheme=scheme.title)
    return Report(title, summary, [Section(tr("Classes"), blocks)], STEPHENS_DIESING)


def add_legend(canvas: Canvas, classes: Sequence[MapClass]) -> None:
    """Under the maps, in `legend_height` inches."""
    shown = classes[:_MOST_IN_LEGEND]
    patches = [Patch(color=entry.colour) for entry in shown]
    labels = [entry.label for entry in shown]
    canvas.legend(patches, labels, loc="outside lower center", ncols=3, fontsize=7.5)


def legend_height(classes: Sequence[MapClass]) -> float:
    return 0.3 + 0.06 * min(len(classes), _MOST_IN_LEGEND)

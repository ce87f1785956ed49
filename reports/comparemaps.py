"""The report on a comparison of two class maps."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas

from ..algorithms.class_maps.comparison import AGREEMENT_CLASSES, MapComparison
from ..algorithms.grids.blocks import Overview
from ..algorithms.legend import split_label
from ..algorithms.sediment.confusion import Confusion
from ..algorithms.translation import tr
from .citations import STEPHENS_DIESING
from .classes import add_legend, legend_height
from .layout import Figure, Report, Section, Table
from .maps import draw_classes, panels, panels_height

_MOST_FULL_HEADINGS = 5


def comparison_report(result: MapComparison, views: Sequence[Overview]) -> Report:
    """`views` are those of the three `MapComparison.images`; without them it has no maps."""
    scores = result.confusion
    summary = tr(
        "The maps agree in {agreement:.1%} of {cells} cells, with a kappa of {kappa}. A map "
        "of nothing but the reference's commonest class would agree in {commonest:.1%}.",
        agreement=scores.agreement,
        cells=scores.total,
        kappa="–" if np.isnan(scores.kappa) else f"{scores.kappa:.2f}",
        commonest=scores.commonest_class_agreement,
    )
    rand = "–" if np.isnan(scores.adjusted_rand) else f"{scores.adjusted_rand:.2f}"
    if result.is_by_overlap:
        summary = tr(
            "The adjusted Rand index is {rand}, where 1 means the same regions. With classes "
            "paired by best overlap, the maps agree in {agreement:.1%} of {cells} cells. Two "
            "unrelated maps of a few compact regions often reach an index of 0.2 to 0.4.",
            rand=rand,
            agreement=scores.agreement,
            cells=scores.total,
        )
    note = tr(
        "The standard error treats cells as independent. Neighbouring cells are not, so the true "
        "uncertainty is larger, the more so the finer the grid."
    )
    tables: list[str | Table] = [
        Table(
            tr("Cells by their class in the reference (rows) and in the map (columns)."),
            _contingency(result),
        ),
        Table(tr("Scores, as shares of 1."), _scores(scores)),
        note,
    ]
    if result.is_by_overlap:
        tables.append(
            tr(
                "Each class is named as its class in the reference = its class in the map. The "
                "pairs were chosen to agree, so kappa is above 0 even for unrelated maps."
            )
        )
    sections = [Section(tr("Maps"), [_maps(result, views)])] if views else []
    sections.append(Section(tr("Agreement"), tables))
    return Report(tr("Comparison of two class maps"), summary, sections, STEPHENS_DIESING)


def _maps(result: MapComparison, views: Sequence[Overview]) -> Figure:
    names = [tr("Reference"), tr("Map"), tr("Agreement")]
    legends = result.classes, result.classes, AGREEMENT_CLASSES
    legend, frame = [*result.classes, *AGREEMENT_CLASSES], views[0].frame
    west, south, east, north = frame.bounds
    columns = 1 if east - west > 3 * (north - south) else 2

    def draw(canvas: Canvas) -> None:
        for axes, view, classes, name in zip(
            panels(canvas, 3, columns), views, legends, names, strict=True
        ):
            draw_classes(axes, frame, view.image, classes)
            axes.set_title(name)
        add_legend(canvas, legend)

    caption = tr(
        "The reference, {reference}, and the map, {mapped}, where both have a class.",
        reference=result.reference.name,
        mapped=result.mapped.name,
    )
    return Figure(caption, draw, panels_height(frame, 3, columns) + legend_height(legend))


def _contingency(result: MapComparison) -> pd.DataFrame:
    """With many classes, the columns are headed by symbols alone so that they fit the page."""
    labels = [entry.label for entry in result.classes]
    symbols = [split_label(label)[0] or label for label in labels]
    headings = symbols if len(set(symbols)) == len(labels) > _MOST_FULL_HEADINGS else labels
    return result.table().set_axis(
        [tr("Reference"), *headings, tr("Total"), tr("Class error")], axis=1
    )


def _scores(scores: Confusion) -> pd.DataFrame:
    rows = {
        tr("Agreement"): scores.agreement,
        tr("Agreement expected by chance"): scores.chance_agreement,
        tr("Agreement of the commonest class alone"): scores.commonest_class_agreement,
        tr("Kappa"): scores.kappa,
        tr("Standard error of kappa"): scores.kappa_standard_error,
        tr("Adjusted Rand index"): scores.adjusted_rand,
        tr("Balanced error"): scores.balanced_error,
        tr("Disagreement in the amounts of the classes"): scores.quantity_disagreement,
        tr("Disagreement in their places"): scores.allocation_disagreement,
    }
    return pd.DataFrame(rows.items(), columns=[tr("Score"), tr("Value")])

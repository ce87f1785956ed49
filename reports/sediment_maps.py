"""The report on a sediment map."""

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ..algorithms.sediment.estimates import Estimator
from ..algorithms.sediment.mapping import Product
from ..algorithms.sediment.overview import MapOverview
from ..algorithms.translation import tr
from . import maps
from .citations import STEPHENS_DIESING
from .layout import Figure, Report, Section, Table
from .palettes import MAGMA_REVERSED, VIRIDIS, Palette
from .sediment_words import part_titles, ratio_titles

PRODUCTS_SHOWN = set(Product) - {Product.PROBABILITIES, Product.DISSIMILARITY, Product.ROCK}


def map_report(overview: MapOverview) -> Report:
    mapper, images = overview.mapper, overview.maps
    is_expected = mapper.estimator is Estimator.EXPECTED
    fractions = _values_figure(
        tr("Expected fractions.") if is_expected else tr("Back-transformed mean log-ratios."),
        overview,
        dict(zip(part_titles().values(), images[Product.FRACTIONS], strict=True)),
        "%",
    )
    classes: list[Figure | Table] = []
    for product, scheme in mapper.schemes.items():
        caption = (
            tr("{scheme}: the most probable class.", scheme=scheme.title)
            if is_expected
            else tr("{scheme}: the class of the predicted fractions.", scheme=scheme.title)
        )
        classes += [_class_figure(caption, overview, product), _area_table(overview, product)]
    ratios = ratio_titles(mapper.model.settings.ratios).values()
    schemes = [scheme.title for scheme in mapper.schemes.values()]
    doubts = [
        _values_figure(
            tr("Width of the 95% intervals of the log-ratios."),
            overview,
            dict(zip(ratios, images[Product.INTERVALS][2::3], strict=False)),
            tr("Width"),
            MAGMA_REVERSED,
        ),
        _values_figure(
            tr("Confidence: the probability of the mapped class."),
            overview,
            dict(zip(schemes, images[Product.CONFIDENCE], strict=True)),
            tr("Probability"),
            limits=(0, 1),
        ),
        _class_figure(
            tr(
                "The area of applicability. Outside it, dissimilarity is over {limit:.2g}: "
                "the predictors are further from every sample than they were in validation.",
                limit=mapper.model.applicability.limit,
            ),
            overview,
            Product.APPLICABILITY,
        ),
    ]
    areas = overview.areas_km2[Product.EUNIS]
    largest = max(overview.legend(Product.EUNIS), key=lambda entry: areas[entry.code])
    summary = tr(
        "The commonest EUNIS class is {name}, with {share:.0%} of the mapped area. "
        "{outside:.1%} of the map lies outside the model's area of applicability.",
        name=largest.label.partition(": ")[2].lower(),
        share=areas[largest.code] / areas[1:].sum(),
        outside=overview.outside_share,
    )
    sections = [
        Section(tr("Fractions"), [fractions]),
        Section(tr("Classes"), classes),
        Section(tr("Uncertainty"), doubts),
    ]
    return Report(tr("Sediment map"), summary, sections, STEPHENS_DIESING)


def _values_figure(
    caption: str,
    overview: MapOverview,
    images: Mapping[str, np.ndarray],
    unit: str,
    palette: Palette = VIRIDIS,
    limits: tuple[float, float] | None = None,
) -> Figure:
    frame = overview.frame
    columns = 1 if maps.panels_height(frame) < 3.2 else 2

    def draw(canvas: Canvas) -> None:
        panels = maps.panels(canvas, len(images), columns)
        for axes, (title, image) in zip(panels, images.items(), strict=True):
            shown = maps.draw_values(axes, frame, image, palette, limits)
            axes.set_title(title)
            canvas.colorbar(shown, ax=axes, label=unit, shrink=0.85)

    return Figure(caption, draw, maps.panels_height(frame, len(images), columns))


def _class_figure(caption: str, overview: MapOverview, product: Product) -> Figure:
    height = maps.panels_height(overview.frame)
    return Figure(caption, partial(_draw_classes, overview, product), max(0.8 * height, 2.4))


def _draw_classes(overview: MapOverview, product: Product, canvas: Canvas) -> None:
    axes, legend = canvas.subplots(), overview.legend(product)
    maps.draw_classes(axes, overview.frame, overview.maps[product][0], legend)
    areas = overview.areas_km2[product]
    patches = [
        Patch(color=entry.colour, label=entry.label) for entry in legend if areas[entry.code]
    ]
    axes.legend(handles=patches, loc="upper left", bbox_to_anchor=(1, 1), fontsize=7.5)


def _area_table(overview: MapOverview, product: Product) -> Table:
    areas = overview.areas_km2[product]
    rows = [
        (entry.label, areas[entry.code], 100 * areas[entry.code] / areas[1:].sum())
        for entry in overview.legend(product)
        if areas[entry.code]
    ]
    caption = tr("{scheme}: area by class.", scheme=overview.mapper.schemes[product].title)
    return Table(caption, pd.DataFrame(rows, columns=[tr("Class"), tr("Area (km²)"), "%"]))

"""The report on the map of a seabed model."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ..algorithms.sediment.estimates import Estimator
from ..algorithms.sediment.overview import MapOverview
from ..algorithms.sediment.products import Product
from ..algorithms.sediment.targets import Fractions
from ..algorithms.translation import tr
from . import maps
from .citations import SEABED_MODELS
from .layout import Figure, Report, Section, Table
from .palettes import MAGMA_REVERSED, VIRIDIS, Palette
from .seabed_words import map_summary, part_titles


def map_report(overview: MapOverview) -> Report:
    """It shows those maps that were made."""
    target = overview.mapper.model.target
    is_sediment = isinstance(target, Fractions)
    sections = [
        Section(tr("Fractions") if is_sediment else tr("Map"), list(_numbers(overview))),
        Section(tr("Classes"), list(_classes(overview))),
        Section(tr("Uncertainty"), list(_uncertainty(overview))),
    ]
    title = tr("Sediment map") if is_sediment else tr("Map of {name}", name=target.name)
    return Report(title, map_summary(overview), [s for s in sections if s.blocks], SEABED_MODELS)


def _numbers(overview: MapOverview) -> Iterator[Figure]:
    mapper, images = overview.mapper, overview.maps
    if Product.FRACTIONS in images:
        is_expected = mapper.estimator is Estimator.EXPECTED
        yield _values_figure(
            tr("Expected fractions.") if is_expected else tr("Back-transformed mean log-ratios."),
            overview,
            dict(zip(part_titles().values(), images[Product.FRACTIONS], strict=True)),
            "%",
        )
    if Product.NUMBER in images:
        named = {mapper.model.target.name: images[Product.NUMBER][0]}
        yield _values_figure(tr("The expected value."), overview, named, "")


def _classes(overview: MapOverview) -> Iterator[Figure | Table]:
    for product, scheme in overview.mapper.schemes.items():
        if product in overview.maps:
            caption = (
                tr("{scheme}: the most probable class.", scheme=scheme.title)
                if overview.mapper.estimator is Estimator.EXPECTED
                else tr("{scheme}: the class of the predicted fractions.", scheme=scheme.title)
            )
            yield _class_figure(caption, overview, product)
            yield _area_table(overview, product)


def _uncertainty(overview: MapOverview) -> Iterator[Figure]:
    mapper, images = overview.mapper, overview.maps
    if Product.INTERVALS in images:
        widths, target = images[Product.INTERVALS][2::3], mapper.model.target
        named, unit = {target.name: widths[0]}, tr("Width")
        if isinstance(target, Fractions):
            named, unit = dict(zip(part_titles().values(), widths[2:], strict=True)), "%"
        caption = tr("Width of the 95% prediction intervals.")
        yield _values_figure(caption, overview, named, unit, MAGMA_REVERSED)
    if Product.CONFIDENCE in images:
        schemes = [scheme.title for scheme in mapper.schemes.values()]
        yield _values_figure(
            tr("Confidence: the probability of the mapped class."),
            overview,
            dict(zip(schemes, images[Product.CONFIDENCE], strict=True)),
            tr("Probability"),
            limits=(0, 1),
        )
    if Product.APPLICABILITY in images:
        caption = tr(
            "The area of applicability. Outside it, dissimilarity is over {limit:.2g}: "
            "the predictors are further from every sample than they were in validation.",
            limit=mapper.model.applicability.limit,
        )
        yield _class_figure(caption, overview, Product.APPLICABILITY)


def _values_figure(
    caption: str,
    overview: MapOverview,
    images: Mapping[str, np.ndarray],
    unit: str,
    palette: Palette = VIRIDIS,
    limits: tuple[float, float] | None = None,
) -> Figure:
    frame = overview.frame
    columns = 1 if len(images) == 1 or maps.panels_height(frame) < 3.2 else 2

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

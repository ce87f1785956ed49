"""The layer names and styles of the maps of seabed models."""

from collections.abc import Iterator

from ...algorithms.sediment.overview import MapOverview
from ...algorithms.sediment.products import Product
from ...algorithms.translation import tr
from ...reports.palettes import MAGMA_REVERSED, VIRIDIS
from . import Style
from .rasters import Classes, Ramp

_FIRST_WIDTH = 3


def present(overview: MapOverview) -> Iterator[tuple[Product, str, Style]]:
    """Each product that was made, with the one to lie on top first."""
    mapper, maps = overview.mapper, overview.maps
    name, is_sediment = mapper.model.target.name, Product.EUNIS in mapper.schemes
    first_number = next(iter(mapper.model.target.number_names), "")
    first_class = next(iter(mapper.band_names(Product.PROBABILITIES)), "")
    titles = {
        Product.EUNIS: tr("EUNIS substrate"),
        Product.FOLK: tr("Sediment classes: {scheme}", scheme=mapper.folk.title),
        Product.FRACTIONS: tr("Sediment fractions: mud"),
        Product.NUMBER: tr("Predicted {name}", name=name),
        Product.CLASSES: tr("Predicted {name}", name=name),
        Product.CONFIDENCE: tr("Confidence in the EUNIS class")
        if is_sediment
        else tr("Confidence in {name}", name=name),
        Product.PROBABILITIES: tr("Class probabilities: mud and sandy mud")
        if is_sediment
        else tr("Class probabilities: {name}", name=first_class),
        Product.INTERVALS: tr("95% intervals: width of {name}", name=first_number),
        Product.ROCK: tr("Probability of rock"),
        Product.APPLICABILITY: tr("Area of applicability"),
        Product.DISSIMILARITY: tr("Dissimilarity index"),
    }
    for product, title in titles.items():
        if product not in maps:
            continue
        style: Style
        if legend := overview.legend(product):
            style = Classes(legend)
        elif product is Product.FRACTIONS:
            style = Ramp.over(maps[product][0], unit="%")
        elif product is Product.NUMBER:
            style = Ramp.over(maps[product][0])
        elif product is Product.INTERVALS:
            style = Ramp.over(maps[product][_FIRST_WIDTH - 1], MAGMA_REVERSED, band=_FIRST_WIDTH)
        elif product is Product.DISSIMILARITY:
            style = Ramp.over(maps[product][0], MAGMA_REVERSED)
        else:
            style = Ramp(0, 1, VIRIDIS)
        yield product, title, style

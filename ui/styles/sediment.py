"""The layer names and styles of the maps of seabed models."""

from collections.abc import Iterator

from ...algorithms.sediment.overview import MapOverview
from ...algorithms.sediment.products import Product
from ...algorithms.translation import tr
from ...reports.palettes import MAGMA_REVERSED, VIRIDIS
from . import Style
from .rasters import Classes, Ramp


def present(overview: MapOverview) -> Iterator[tuple[Product, str, Style]]:
    """Each product that was made, with the one to lie on top first."""
    mapper, maps = overview.mapper, overview.maps
    name, is_sediment = mapper.model.target.name, Product.EUNIS in mapper.schemes
    widths = [band for band in mapper.band_names(Product.INTERVALS) if band.endswith("_width")]
    width = "mud_width" if is_sediment else next(iter(widths), "")
    first_class = next(iter(mapper.band_names(Product.PROBABILITIES)), "")
    # After a colon stands the name of the band, which `ui.bands` replaces as it steps.
    titles = {
        Product.EUNIS: tr("EUNIS substrate"),
        Product.FOLK: tr("Sediment classes: {scheme}", scheme=mapper.folk.title),
        Product.FRACTIONS: tr("Sediment fractions: mud"),
        Product.NUMBER: tr("Predicted {name}", name=name),
        Product.CLASSES: tr("Predicted {name}", name=name),
        Product.CONFIDENCE: tr(
            "Confidence in the class: {name}", name="eunis" if is_sediment else name
        ),
        Product.PROBABILITIES: tr("Class probabilities: {name}", name=first_class),
        Product.INTERVALS: tr("95% intervals: {name}", name=width),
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
            index = mapper.band_names(product).index(width)
            style = Ramp.over(maps[product][index], MAGMA_REVERSED, band=index + 1)
        elif product is Product.DISSIMILARITY:
            style = Ramp.over(maps[product][0], MAGMA_REVERSED)
        else:
            style = Ramp(0, 1, VIRIDIS)
        yield product, title, style

"""The parameters that choose a class scheme, and the output of samples with new fields."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, cast

from qgis.core import Qgis, QgsFields, QgsProcessingFeatureSource, QgsWkbTypes

from ...algorithms.translation import tr
from ...api.classes.keywords import SCHEME_NAMED
from ...ui.styles import Style
from ..algorithm import Definition
from ..parameters import advanced, choice, number

if TYPE_CHECKING:
    import pandas as pd

    from ..run import Run

SCHEMES_HELP = tr(
    "All five schemes cut the Folk triangle by the share of gravel and the ratio of sand to mud. "
    "A value on a line goes to the coarser or sandier side. EUNIS parts sand from mud at 4:1, "
    "and the EMODnet schemes at 9:1."
)


def scheme_parameters() -> Iterator[Definition]:
    tooltip = tr("EUNIS has 4 classes of sediment, and simplified Folk has 11.")
    titles = {name: scheme.title for name, scheme in SCHEME_NAMED.items()}
    yield choice("SCHEME", tr("Class scheme"), tooltip, titles)
    tooltip = tr("In Folk 15, where slightly gravelly begins. 0 means any gravel at all.")
    label = tr("Trace of gravel (%)")
    yield advanced(number("TRACE", label, tooltip))


def show_samples(
    run: "Run", samples: "pd.DataFrame", new_fields: Sequence[str], title: str, style: Style
) -> None:
    """As OUTPUT, with the geometry type and the field types of INPUT."""
    (layer,) = run.values.layers.features["INPUT"]
    originals = QgsFields()
    for field in layer.layer_fields.toList():
        if field.name() not in new_fields:
            originals.append(field)
    geometry, look = Qgis.WkbType.NoGeometry, None
    if "geometry" in samples:
        source = cast(QgsProcessingFeatureSource, layer.source)
        geometry, look = QgsWkbTypes.linearType(source.wkbType()), style
    run.outputs.table("OUTPUT", samples, title, look, geometry, layer.crs.toWkt(), originals)

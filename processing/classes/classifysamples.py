"""`shelfsea:classifysamples`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.vectors import Categories
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import SourceType, features, grain_fields, report_output, table_output
from .shared import SCHEMES_HELP, scheme_parameters, show_samples

if TYPE_CHECKING:
    from ..run import Run


class ClassifySamples(Algorithm):
    key = "classifysamples"
    function = staticmethod(api.classify_samples)
    title = tr("Classify sediment samples")
    section = SEABED
    keywords = tr("folk, eunis, emodnet, grain size, grab, ternary, mud, sand, gravel, substrate")
    needs = ("shapely", "pyproj", "rasterio", "geopandas")
    manual = (
        tr("Gives each grain-size sample its EUNIS, Folk or EMODnet class."),
        tr(
            "Choose one or more fields each for mud, sand and gravel, such as silt and clay for "
            "mud. They may hold percent or fractions. Every row comes back with its fields. A row "
            "that is empty, holds a code such as -99, or sums to outside 95-105% has no class, and "
            "the field left_out says why."
        ),
        SCHEMES_HELP,
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("Points, or a table without geometry.")
        yield features("INPUT", tr("Samples"), tooltip, SourceType.Vector)
        yield from grain_fields()
        yield from scheme_parameters()
        tooltip = tr("The input, with class_code, class_symbol, class_name and closed percentages.")
        yield table_output(
            "OUTPUT", tr("Classified samples"), tooltip, SourceType.VectorAnyGeometry
        )
        yield report_output()
        yield QgsProcessingOutputNumber("CLASSIFIED", tr("Rows with a class"))
        yield QgsProcessingOutputNumber("LEFT_OUT", tr("Rows without a class"))

    def execute(self, run: "Run") -> None:
        found = run.call(api.classify_samples)
        style = Categories("class_code", [*found.legend, (None, tr("No class"), "#c8c8c8")])
        title = tr("Samples: {scheme}", scheme=found.scheme_title)
        show_samples(run, found.samples, found.new_fields, title, style)
        run.outputs.values.update(CLASSIFIED=found.classified, LEFT_OUT=found.left_out)

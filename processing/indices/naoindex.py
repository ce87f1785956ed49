"""`shelfsea:naoindex`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterExtent

from ... import api
from ...algorithms.translation import tr
from ...api.indices.keywords import NAO_WINTER
from ...reports.palettes import BLUE_TO_RED
from ...ui.styles.vectors import Categories
from .. import cube_input
from ..algorithm import INDICES, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    explained,
    number,
    report_output,
    table_output,
    variable,
)
from .shared import (
    METHOD_SOURCE,
    MODULES,
    layer_name,
    name_parameter,
    period_parameter,
    show_series,
    table_parameters,
    window_parameters,
)

if TYPE_CHECKING:
    from ..run import Run


class NaoIndex(Algorithm):
    key = "naoindex"
    function = staticmethod(api.nao_index)
    title = tr("North Atlantic Oscillation")
    section = INDICES
    keywords = tr("nao, sea level pressure, slp, psl, azores, iceland, atmosphere, index")
    needs = (*MODULES, "geopandas")
    manual = (
        tr("Makes an NAO index from sea-level pressure, between the model's own high and low."),
        tr(
            "At every step, the cells in the top and in the bottom tenth of pressure are marked. "
            "The poles are the tenth of the cells that are marked most often. The index is the "
            "mean pressure of the high pole minus that of the low, in the unit of the files. It "
            "is not standardised, and its monthly values keep their seasonal cycle."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        yield from cube_input.file_parameters()
        tooltip = tr("Empty finds it by its usual names, such as psl or slp.")
        yield variable("VARIABLE", tr("Sea-level pressure"), tooltip)
        yield explained(
            QgsProcessingParameterExtent("BOX", tr("Box")),
            tr("Where the poles are sought. Empty means MASK, or else 70°W to 10°E, 30 to 70°N."),
        )
        yield period_parameter(tr("Otherwise it is every month."))
        yield from window_parameters(NAO_WINTER)
        tooltip = tr("The share of the cells that is marked at each step, and that forms a pole.")
        yield advanced(number("SHARE", tr("Size of a pole (%)"), tooltip))
        yield from cube_input.extent_parameters()
        yield name_parameter("nao")
        yield from table_parameters()
        tooltip = tr("The high and the low pole, with the mean pressure of each.")
        yield table_output("OUTPUT_POLES", tr("Poles"), tooltip, SourceType.VectorPolygon)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.nao_index)
        entries = [("high", tr("High"), BLUE_TO_RED[-1]), ("low", tr("Low"), BLUE_TO_RED[0])]
        run.show_features(
            "OUTPUT_POLES",
            found.poles,
            layer_name(found, tr("NAO poles")),
            Categories("pole", entries, opacity=0.6),
            Qgis.WkbType.MultiPolygon,
        )
        show_series(run, found, self.title)

"""`shelfsea:nextsamples`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import Qgis

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.vectors import Plain
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import SourceType, advanced, features, number, raster, report_output, table_output
from ..seabed.mapping import model_parameters
from ..seabed.shared import MODULES

if TYPE_CHECKING:
    from ..run import Run


class NextSamples(Algorithm):
    key = "nextsamples"
    function = staticmethod(api.next_samples)
    title = tr("Propose the next samples")
    section = SEABED
    keywords = tr("survey design, sampling plan, adaptive, ground truth, grab, stations, cruise")
    needs = MODULES
    manual = (
        tr("Proposes ranked positions at which new samples would improve a seabed map most."),
        tr(
            "A position is worth more if it is like many cells, in place or in predictors, where "
            "the model is unsure and that no sample stands for yet. Each is chosen given those "
            "before it, so if the cruise is cut short, take them from the top."
        ),
        tr("It knows nothing of shoals, cables or protected sites. Leave them out of the area."),
    )

    def declare(self) -> Iterator[Definition]:
        yield from model_parameters(tr("A model of sediment, or of any seabed property."))
        yield number("COUNT", tr("Number of positions"), tr("They are ranked, best first."))
        tooltip = tr("The positions lie inside it, and are chosen to improve the map there.")
        yield features("AREA", tr("Area to survey"), tooltip, SourceType.VectorPolygon)
        tooltip = tr("A raster on whose cells to choose. By default, the model's own grid.")
        yield advanced(raster("GRID", tr("Grid"), tooltip))
        tooltip = tr("With rank, longitude, latitude, and the gain that each is expected to bring.")
        yield table_output("OUTPUT", tr("Next samples"), tooltip, SourceType.VectorPoint)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found, style = run.call(api.next_samples), Plain("#0072b2", 3, "rank")
        run.show_features("OUTPUT", found.points, tr("Next samples"), style, Qgis.WkbType.Point)

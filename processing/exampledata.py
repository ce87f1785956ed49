"""`shelfsea:exampledata`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterFolderDestination

from .. import api
from ..algorithms.translation import tr
from ..reports.palettes import DEEP_TO_SHALLOW
from ..ui.styles.rasters import Ramp
from ..ui.styles.vectors import Plain
from .algorithm import EXAMPLES, Algorithm, Definition
from .cube_input import CUBE_MODULES
from .parameters import explained, number, seed

if TYPE_CHECKING:
    from .run import Run


class ExampleData(Algorithm):
    key = "exampledata"
    function = staticmethod(api.example_data)
    title = tr("Example shelf sea")
    section = EXAMPLES
    keywords = tr("example, demo, synthetic, sample data, tutorial")
    needs = CUBE_MODULES
    manual = (
        tr("Makes a synthetic shelf sea with known answers, on which to try every algorithm."),
        tr(
            "ocean.nc holds two years of six daily variables, with five planted regions, currents "
            "between them and three length-scales. models.csv holds 500 years from five models "
            "with known causal links. samples.geojson, bathymetry.tif and bed_stress.tif are for "
            "sediment maps."
        ),
        tr(
            "The files whose names start with true_ hold the answers. The sea is imagined: it "
            "lies in mid-Atlantic, and land.geojson is its coast."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("The sea is always 620 km wide, so more cells are smaller ones.")
        yield number("SIZE", tr("Cells from west to east"), tooltip)
        yield seed()
        folder = QgsProcessingParameterFolderDestination("OUTPUT", tr("Folder"))
        yield explained(folder, tr("It is made if it does not exist. Other files in it are kept."))

    def execute(self, run: "Run") -> None:
        run.call(api.example_data)
        run.outputs.member("OUTPUT", "samples.geojson", tr("Grab samples"), Plain("#5b3a1e", 1.0))
        run.outputs.member("OUTPUT", "land.geojson", tr("Land"), Plain("#e4dcc6"))
        depths = Ramp(-200, 0, DEEP_TO_SHALLOW, "m")
        run.outputs.member("OUTPUT", "bathymetry.tif", tr("Bathymetry"), depths)

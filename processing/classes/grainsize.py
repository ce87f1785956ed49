"""`shelfsea:grainsize`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ... import api
from ...algorithms.translation import tr
from ...ui.styles.delivery import MEDIAN_SIZE
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    features,
    fields,
    number,
    report_output,
    table_output,
)
from .shared import show_samples

if TYPE_CHECKING:
    from ..run import Run

_UNITS = {"automatic": tr("Automatic"), "um": "µm", "mm": "mm", "phi": "phi"}
_BOUNDS = {
    "lower": tr("The finest size in its class"),
    "upper": tr("The coarsest size in its class"),
}
_VALUES = {
    "automatic": tr("Automatic"),
    "amounts": tr("The amount in each class"),
    "cumulative": tr("Cumulative percentages"),
}


class GrainSize(Algorithm):
    key = "grainsize"
    function = staticmethod(api.grain_size)
    title = tr("Grain-size statistics")
    section = SEABED
    keywords = tr("sieve, laser, particle size, psa, gradistat, folk, ward, d50, median, sorting")
    needs = ("shapely", "pyproj", "geopandas", "rasterio")
    manual = (
        tr("Turns a sieve or laser-sizer table into mud, sand, gravel and grain-size statistics."),
        tr(
            "The table has a row for each sample or run, and a field for each size class. A class "
            "is headed by its finest size, in µm, mm or phi. Rows may hold weights or percentages, "
            "and need not sum to 100."
        ),
        tr(
            "The output keeps the other fields and any geometry. It adds the three fractions, D10, "
            "D50, D90, and Folk and Ward's mean, sorting, skewness and kurtosis. A statistic that "
            "depends on the unknown sizes in the pan is left empty."
        ),
    )

    def declare(self) -> Iterator[Definition]:
        tooltip = tr("A table or points, with a field for each size class.")
        yield features("INPUT", tr("Grain-size table"), tooltip, SourceType.Vector)
        tooltip = tr("If not set: every field that is headed by a size, and the pan.")
        yield fields("FIELDS", tr("Size classes"), tooltip)
        tooltip = tr("Automatic goes by the range of the sizes, and stops if that leaves doubt.")
        yield choice("UNIT", tr("Unit of the sizes"), tooltip, _UNITS)
        tooltip = tr("Rows with the same value, such as a sample's name, become one row.")
        yield fields("GROUP_FIELD", tr("Average repeat runs by"), tooltip)
        tooltip = tr("A sieve's aperture is the finest size of what it retains.")
        yield advanced(choice("BOUND", tr("A heading gives"), tooltip, _BOUNDS))
        tooltip = tr("Cumulative values may be the percentage passing or retained.")
        yield advanced(choice("VALUES", tr("The values are"), tooltip, _VALUES))
        tooltip = tr("The pan is spread evenly in phi down to this size.")
        yield advanced(number("SMALLEST", tr("Smallest grain (µm)"), tooltip))
        tooltip = tr("The coarsest class is spread evenly in phi up to this size.")
        yield advanced(number("LARGEST", tr("Largest grain (µm)"), tooltip))
        tooltip = tr("The input's other fields, with the fractions and the statistics.")
        yield table_output("OUTPUT", self.title, tooltip, SourceType.VectorAnyGeometry)
        yield report_output()

    def execute(self, run: "Run") -> None:
        found = run.call(api.grain_size)
        show_samples(run, found.samples, found.new_fields, self.title, MEDIAN_SIZE)

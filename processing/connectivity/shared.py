"""The parameters that the connectivity algorithms share."""

from collections.abc import Iterator

from qgis.core import QgsProcessingParameterPoint

from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import advanced, choice, explained, number, text

MODULES = (*cube_input.CUBE_MODULES, "numba", "geopandas")
METHOD_SOURCE = tr("The method follows Higgs et al. (2024), doi:10.5194/bg-21-731-2024.")

_MEASURES = {
    "disc": tr("Disc (mean inside the circle)"),
    "ring": tr("Ring (mean at the circle)"),
}


def time_scale_note(time_scale: str) -> str:
    """For the legend of a map of lengths."""
    return tr("time scale: {scale}", scale=time_scale)


def anomaly_parameters() -> Iterator[Definition]:
    yield from cube_input.file_parameters()
    yield cube_input.variables_parameter()
    yield cube_input.depth_parameter()
    yield from cube_input.extent_parameters()
    yield cube_input.anomaly_parameter(
        tr(
            "Seasons and trends make all cells correlate, so they are removed first. Automatic "
            "takes running scores for daily or finer data, and otherwise removes a curved "
            "trend and the seasons, and divides by the spread of each season."
        )
    )
    tooltip = tr(
        "Each value is standardised within this span around it: an even number of days, or of "
        "steps for data coarser than daily."
    )
    yield advanced(number("WINDOW", tr("Window of the running scores"), tooltip))
    tooltip = tr("Cells to leave out along the domain's edge, where a model follows its forcing.")
    yield advanced(number("MARGIN", tr("Margin (cells)"), tooltip))


def point_parameter(tooltip: str) -> QgsProcessingParameterPoint:
    return explained(QgsProcessingParameterPoint("POINT", tr("Point")), tooltip)


def circle_parameters() -> Iterator[Definition]:
    tooltip = tr("The correlations at which the circles stop growing, separated by commas.")
    yield text("THRESHOLDS", tr("Correlation thresholds"), tooltip)
    tooltip = tr(
        "Disc is the paper's measure. Ring gives the distance at which correlation itself falls "
        "to the threshold, as data assimilation wants. The disc length is about 1.5 times that."
    )
    yield choice("MEASURE", tr("Measure"), tooltip, _MEASURES)
    tooltip = tr("The circles stop here. Empty means 40 times the spacing of the cells.")
    yield advanced(number("MAX_RADIUS", tr("Largest radius (km)"), tooltip))


def network_parameters() -> Iterator[Definition]:
    tooltip = tr(
        "Each node is the mean of this many cells each way; 1 is full resolution. Empty or 0 means "
        "the smallest size that leaves at most 15,000 nodes."
    )
    yield number("COARSEN", tr("Cells per side of a node"), tooltip)
    tooltip = tr(
        "The percentage of all pairs of nodes that are linked, the most strongly correlated "
        "first. It is raised if nodes would have fewer than 10 links on average."
    )
    yield number("DENSITY", tr("Link density (%)"), tooltip)

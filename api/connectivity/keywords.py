"""The keywords that the connectivity functions share."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np

from ...algorithms.errors import InputError
from ...algorithms.translation import tr
from ..cube_keywords import Anomaly, CubeKeywords, DepthKeywords, VariablesKeywords
from ..keywords import Keywords, Limits, ReportKeywords


class AnomalyKeywords(ReportKeywords, DepthKeywords, VariablesKeywords, CubeKeywords):
    """anomaly: What is removed first, since seasons and trends make all cells correlate.
    window: The span of the running scores: an even number of days, or of coarser steps.
    margin: Cells to leave out along the domain's edge, where a model follows its forcing.
    """

    anomaly: Anomaly = "automatic"
    window: Annotated[int, Limits(2, 1000)] = 10
    margin: Annotated[int, Limits(0, 1000)] = 0


class CircleKeywords(Keywords):
    """thresholds: The correlations at which the circles stop growing.
    measure: "disc" is the mean correlation inside the circle, as in the paper. "ring" is the mean
        at the circle, and gives the distance at which correlation itself falls to the threshold.
    max_radius: The circles stop here, in km. By default, 40 times the spacing of the cells.
    """

    thresholds: Sequence[float] = (0.5, 0.6, 0.7)
    measure: Literal["disc", "ring"] = "disc"
    max_radius: Annotated[float | None, Limits(0, 20000)] = None


class NetworkKeywords(Keywords):
    """coarsen: Each node is the mean of this many cells each way. By default, the smallest size
        that leaves at most 15,000 nodes.
    density: The percentage of all pairs of nodes that are linked, the most correlated first.
    """

    coarsen: Annotated[int | None, Limits(0, 1000)] = None
    density: Annotated[float, Limits(0, 100)] = 1.0


def check_point(point: tuple[float, float]) -> None:
    if np.shape(point) != (2,) or not abs(point[1]) <= 90:
        raise InputError(
            tr("POINT is not a longitude and latitude. Add its CRS, as in x,y [EPSG:32631].")
        )

"""Length-scales, networks and regions from gridded ocean series."""

from .anomalies import Anomalies
from .correlationmap import CorrelationMap
from .covariance import Covariance
from .lengthscales import LengthScales
from .networklengthscales import NetworkLengthScales
from .regions import Regions
from .stations import Stations
from .variablegroups import VariableGroups

ALGORITHMS = (
    Anomalies,
    LengthScales,
    CorrelationMap,
    NetworkLengthScales,
    Regions,
    VariableGroups,
    Covariance,
    Stations,
)

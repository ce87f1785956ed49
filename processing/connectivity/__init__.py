"""Length-scales, networks and regions from gridded ocean series."""

from .anomalies import Anomalies
from .correlationmap import CorrelationMap
from .lengthscales import LengthScales
from .networklengthscales import NetworkLengthScales
from .regions import Regions
from .variablegroups import VariableGroups

ALGORITHMS = (Anomalies, LengthScales, CorrelationMap, NetworkLengthScales, Regions, VariableGroups)

"""From gridded model output to the series that causal discovery takes."""

from .bloomtiming import BloomTiming
from .gyreindex import GyreIndex
from .joinseries import JoinSeries
from .naoindex import NaoIndex
from .nutrientinflow import NutrientInflow
from .regionseries import RegionSeries
from .seasonalindex import SeasonalIndex
from .stratification import Stratification

ALGORITHMS = (
    RegionSeries,
    JoinSeries,
    BloomTiming,
    SeasonalIndex,
    Stratification,
    NaoIndex,
    GyreIndex,
    NutrientInflow,
)

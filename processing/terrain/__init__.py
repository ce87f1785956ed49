"""Measures of the seabed's shape and place."""

from .coastdistance import CoastDistance
from .terrain import TerrainMeasures

ALGORITHMS = (TerrainMeasures, CoastDistance)

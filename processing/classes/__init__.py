"""Sediment classes, and the comparison of class maps."""

from .classifysamples import ClassifySamples
from .comparemaps import CompareMaps
from .grainsize import GrainSize
from .sedimentclassify import SedimentClassify

ALGORITHMS = (GrainSize, SedimentClassify, ClassifySamples, CompareMaps)

"""Sediment classes, and the comparison of class maps."""

from .classifysamples import ClassifySamples
from .comparemaps import CompareMaps
from .sedimentclassify import SedimentClassify

ALGORITHMS = (SedimentClassify, ClassifySamples, CompareMaps)

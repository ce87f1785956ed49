"""Length-scales, networks and regions from gridded ocean series."""

from .lengthscales import LengthScales

ALGORITHMS = (LengthScales,)

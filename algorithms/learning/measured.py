"""The quantities that a model predicts, as they were measured at the samples."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Measured:
    """`values` is (quantities, samples): first numbers, and then classes as rows of 0 and 1.

    A model's summary of some points has a row for each quantity's mean, and then one for the lower
    and one for the upper end of each interval.
    """

    values: np.ndarray
    scored: slice
    """The quantities by which a model is fitted and judged. They share one unit."""
    limits: np.ndarray
    """(intervals, 2): the least and most that each of the first quantities can be."""
    classes: Mapping[str, slice]
    """The rows of each classification, by its name."""

    @property
    def intervals(self) -> int:
        """How many of the first quantities get a prediction interval."""
        return len(self.limits)

    @cached_property
    def extremes(self) -> np.ndarray:
        """(2, quantities)"""
        return np.array([self.values.min(axis=1), self.values.max(axis=1)], np.float32)

    @cached_property
    def spreads(self) -> np.ndarray:
        return self.values.std(axis=1).astype(np.float32)

    def chosen(self, index: np.ndarray) -> "Measured":
        return replace(self, values=self.values[:, index])

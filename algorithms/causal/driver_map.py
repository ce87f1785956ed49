"""The map of drivers, and the control of false discoveries among its cells."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..legend import MapClass, distinct_colour
from ..significance import is_discovery
from ..translation import tr


class Evidence(NamedTuple):
    """Arrays are [variable, cell], on each variable's strongest link into the target."""

    strength: np.ndarray
    lag: np.ndarray
    is_directed: np.ndarray
    is_in_graph: np.ndarray
    p_value: np.ndarray


@dataclass(frozen=True, eq=False)
class DriverMap:
    """Arrays are [variable, cell], for the strongest link from each variable into the target.

    `strength` is 0 where there is no link and NaN where none could be sought; `lag` is NaN for
    both. The target is the last variable, and its link is the one from its own past.
    """

    variables: tuple[str, ...]
    strength: np.ndarray
    lag: np.ndarray
    is_directed: np.ndarray
    is_in_graph: np.ndarray
    """False where only the joint test of all lags finds the link."""

    @property
    def is_analysed(self) -> np.ndarray:
        return ~np.isnan(self.strength[-1])

    @property
    def dominant(self) -> np.ndarray:
        """In each cell, the index of the other variable with the strongest link; -1 if none."""
        size = np.nan_to_num(np.abs(self.strength[:-1]))
        return np.where(size.any(axis=0), size.argmax(axis=0), -1)

    @property
    def is_undirected(self) -> np.ndarray:
        """The cells whose strongest link could also run from the target."""
        dominant = self.dominant
        return (dominant >= 0) & (self.is_directed[dominant, np.arange(len(dominant))] == 0)

    def dominant_classes(self) -> tuple[np.ndarray, list[MapClass]]:
        """A code for each cell, NaN if it was not analysed, and the classes that occur.

        1 is no driver. Driver k, counted from 1, is 2k, or 2k + 1 if the direction is unknown.
        """
        dominant = self.dominant
        codes = np.where(dominant < 0, 1, 2 * dominant + 2 + self.is_undirected)
        codes = np.where(self.is_analysed, codes, np.nan)
        classes = [MapClass(1, tr("No driver found"), "#fafafa")]
        for index, name in enumerate(self.variables[:-1]):
            colour = distinct_colour(index)
            paler = "#" + bytes((part + 255) // 2 for part in bytes.fromhex(colour[1:])).hex()
            unknown = tr("{name}, direction unknown", name=name)
            classes += (
                MapClass(2 * index + 2, name, colour),
                MapClass(2 * index + 3, unknown, paler),
            )
        return codes, [entry for entry in classes if entry.code in codes]


def with_false_discoveries_controlled(
    variables: tuple[str, ...], evidence: Evidence, rate: float
) -> DriverMap:
    """Keep a driver's cells by Benjamini and Hochberg's rule, so that `rate` of them are false.

    Each driver is taken alone. One that acts everywhere would otherwise lower the bar for the rest.
    """
    strength = evidence.strength.copy()
    for own, p_value in zip(strength[:-1], evidence.p_value[:-1], strict=True):
        own[~np.isnan(p_value) & ~is_discovery(p_value, rate)] = 0
    lag = np.where(strength != 0, evidence.lag, np.nan)
    return DriverMap(variables, strength, lag, evidence.is_directed == 1, evidence.is_in_graph == 1)

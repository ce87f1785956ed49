"""What a model learns: the three fractions, one number, or one class.

A target's measurements are (rows, samples): mud, sand and gravel; the number; or the class's code.
"""

from dataclasses import dataclass, field

import numpy as np

from ..legend import MapClass, distinct_colour
from .logratios import LogRatios
from .samples import PARTS
from .schemes import EUNIS, SCHEMES, Scheme

_NO_LIMITS = np.empty((0, 2))
_BALANCED_RANGES = 4


@dataclass(frozen=True)
class Fractions:
    ratios: LogRatios = field(default_factory=LogRatios)
    name = "fractions"
    scored = slice(2, 5)

    @property
    def number_names(self) -> tuple[str, ...]:
        """The quantities that get an interval."""
        return *self.ratios.names, *PARTS

    @property
    def forest_names(self) -> tuple[str, ...]:
        """The first quantities, each of which has a plain random forest of its own."""
        return self.ratios.names

    @property
    def schemes(self) -> tuple[Scheme, ...]:
        """The classifications that can be mapped. The first is the one that is validated."""
        return tuple(SCHEMES)

    def numbers(self, measured: np.ndarray) -> np.ndarray:
        return np.vstack([self.ratios.of(measured), measured])

    def limits(self, measured: np.ndarray) -> np.ndarray:
        """The least and the most that each number can be."""
        most = np.log(100 / self.ratios.floor_percent)
        return np.array([(-most, most)] * 2 + [(0, 100)] * len(PARTS))

    def strata(self, measured: np.ndarray) -> np.ndarray:
        """The groups of samples that balanced bags draw equally often."""
        return EUNIS.classify(*measured)


@dataclass(frozen=True)
class Number:
    name: str
    scored = slice(0, 1)
    schemes = ()

    @property
    def number_names(self) -> tuple[str, ...]:
        return (self.name,)

    forest_names = number_names

    def numbers(self, measured: np.ndarray) -> np.ndarray:
        return measured

    def limits(self, measured: np.ndarray) -> np.ndarray:
        """The lower limit is 0 if no sample is negative, as for a count."""
        return np.array([(0 if measured.min() >= 0 else -np.inf, np.inf)])

    def strata(self, measured: np.ndarray) -> np.ndarray:
        """Four equal ranges."""
        edges = np.linspace(measured.min(), measured.max(), _BALANCED_RANGES + 1)
        return np.digitize(measured[0], edges[1:-1])


@dataclass(frozen=True)
class ClassTarget:
    """The `labels` have the codes 1, 2, ... It is also its own, and only, classification."""

    name: str
    labels: tuple[str, ...]
    number_names = ()

    @property
    def forest_names(self) -> tuple[str, ...]:
        return self.labels

    @property
    def scored(self) -> slice:
        return slice(0, len(self.labels))

    @property
    def schemes(self) -> tuple["ClassTarget"]:
        return (self,)

    @property
    def key(self) -> str:
        return self.name

    title = key

    def legend(self, with_rock: bool = False) -> list[MapClass]:
        entries = [MapClass(i + 1, name, distinct_colour(i)) for i, name in enumerate(self.labels)]
        return (
            entries + [MapClass(len(entries) + 1, EUNIS.rock.name, EUNIS.rock.colour)] * with_rock
        )

    def numbers(self, measured: np.ndarray) -> np.ndarray:
        return measured[:0]

    def limits(self, measured: np.ndarray) -> np.ndarray:
        return _NO_LIMITS

    def strata(self, measured: np.ndarray) -> np.ndarray:
        return measured[0]


Target = Fractions | Number | ClassTarget
Classification = Scheme | ClassTarget

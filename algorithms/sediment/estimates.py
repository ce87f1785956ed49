"""The quantities to ask a model for, and the numbers, intervals and classes in its answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..learning.measured import Measured
from .schemes import DEFAULT_TRACE_PERCENT, UNCLASSIFIED
from .targets import Classification, ClassTarget, Fractions, Target


class Estimator(Enum):
    EXPECTED = "expected"
    LOG_RATIO = "log_ratio"


@dataclass(frozen=True)
class Quantities:
    """The target's numbers, and then the probability of each class in `schemes`."""

    target: Target
    schemes: Sequence[Classification] = ()
    intervals: bool = True
    trace_percent: float = DEFAULT_TRACE_PERCENT

    def __post_init__(self) -> None:
        if isinstance(self.target, ClassTarget):
            object.__setattr__(self, "schemes", self.target.schemes)

    @property
    def class_rows(self) -> dict[str, slice]:
        rows, first = {}, len(self.target.number_names)
        for scheme in self.schemes:
            rows[scheme.key] = slice(first, first := first + len(scheme.legend()))
        return rows

    def at_samples(self, measured: np.ndarray) -> Measured:
        memberships = [
            np.equal.outer(
                [entry.code for entry in scheme.legend()], self.classify(scheme, measured)
            )
            for scheme in self.schemes
        ]
        # In float32, as predictions are, so that a bound can equal a measured value.
        values = np.vstack([self.target.numbers(measured), *memberships], dtype=np.float32)
        limits = self.target.limits(measured)[: None if self.intervals else 0].astype(np.float32)
        return Measured(values, self.target.scored, limits, self.class_rows)

    def classify(self, scheme: Classification, measured: np.ndarray) -> np.ndarray:
        if isinstance(scheme, ClassTarget):
            return measured[0].astype(np.uint8)
        mud, sand, gravel = measured
        return scheme.classify(mud, sand, gravel, self.trace_percent)


@dataclass(frozen=True, eq=False)
class Estimates:
    """A model's `summary` of some cells, which are the last axis of everything here."""

    quantities: Quantities
    summary: np.ndarray

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isnan(self.summary[0])

    @property
    def numbers(self) -> np.ndarray:
        """The means, in the order of the target's `number_names`."""
        target = self.quantities.target
        if isinstance(target, Fractions):
            return np.vstack([self.summary[:2], self.values()])
        return self.summary[: len(target.number_names)]

    @property
    def bounds(self) -> np.ndarray:
        """The 95% intervals of those numbers: (numbers, lower and upper, cells)."""
        count, (rows, cells) = len(self.quantities.target.number_names), self.summary.shape
        return self.summary[rows - 2 * count :].reshape(count, 2, cells)

    def values(self, estimator: Estimator = Estimator.EXPECTED) -> np.ndarray:
        """The fractions in percent, or the number, or the probability of each class."""
        target = self.quantities.target
        if isinstance(target, ClassTarget):
            return self.probabilities(target)
        expected = self.summary[target.scored]
        if not isinstance(target, Fractions):
            return expected
        if estimator is Estimator.LOG_RATIO:
            return target.ratios.to_percent(self.summary[:2])
        return 100 * (expected / expected.sum(axis=0))

    def probabilities(self, scheme: Classification) -> np.ndarray:
        """A row for each class."""
        weights = self.summary[self.quantities.class_rows[scheme.key]]
        totals = weights.sum(axis=0)
        # With a plain forest for each class, all can give 0. The classes are then equally likely.
        return np.where(totals == 0, 1 / len(weights), weights / np.where(totals == 0, 1, totals))

    def classes(
        self, scheme: Classification, estimator: Estimator = Estimator.EXPECTED
    ) -> np.ndarray:
        """The most probable class; with the log-ratio estimator, the class of its fractions."""
        if estimator is Estimator.LOG_RATIO:
            return self.quantities.classify(scheme, self.values(estimator))
        likeliest = self.probabilities(scheme).argmax(axis=0) + 1
        return np.where(self.is_known, likeliest, UNCLASSIFIED).astype(np.uint8)

    def confidence(
        self, scheme: Classification, estimator: Estimator = Estimator.EXPECTED
    ) -> np.ndarray:
        """The probability of the class that `classes` gives."""
        rows = self.classes(scheme, estimator).astype(int) - 1
        return self.probabilities(scheme)[rows, np.arange(len(rows))]

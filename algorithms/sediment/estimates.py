"""Fractions, intervals and classes, from the weights of the two forests."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..forest.bags import Bags
from ..forest.growing import Forests
from ..forest.predicting import SampleValues, predict_points
from ..progress import SILENT, Progress
from .logratios import LogRatios
from .schemes import DEFAULT_TRACE_PERCENT, UNCLASSIFIED, Scheme

_MEASURES = 5
"""Two log-ratios and three fractions."""


class Estimator(Enum):
    EXPECTED = "expected"
    LOG_RATIO = "log_ratio"


@dataclass(frozen=True)
class Questions:
    """What to ask of the forests, beyond the mean log-ratios and the expected fractions."""

    ratios: LogRatios
    schemes: Sequence[Scheme] = ()
    intervals: bool = True
    trace_percent: float = DEFAULT_TRACE_PERCENT

    def sample_values(self, percent: np.ndarray) -> SampleValues:
        """From the training samples' fractions."""
        memberships = [
            np.equal.outer([entry.code for entry in scheme.classes], self.classify(scheme, percent))
            for scheme in self.schemes
        ]
        quantities = np.vstack([self.ratios.of(percent), percent, *memberships])
        return SampleValues.of(quantities, _MEASURES * self.intervals)

    def classify(self, scheme: Scheme, percent: np.ndarray) -> np.ndarray:
        mud, sand, gravel = percent
        return scheme.classify(mud, sand, gravel, self.trace_percent)

    def at_points(
        self,
        forests: Forests,
        percent: np.ndarray,
        features: np.ndarray,
        out_of: Bags | None = None,
        progress: Progress = SILENT,
        executor: Executor | None = None,
    ) -> "Estimates":
        """See `predict_points`. `percent` is that of the samples behind `forests`."""
        sample_values = self.sample_values(percent)
        summary = predict_points(forests, sample_values, features, out_of, progress, executor)
        return Estimates(self, summary)


@dataclass(frozen=True, eq=False)
class Estimates:
    """The answers for some cells, which are the last axis of everything here."""

    questions: Questions
    summary: np.ndarray

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isnan(self.summary[0])

    @property
    def log_ratios(self) -> np.ndarray:
        return self.summary[:2]

    @property
    def bounds(self) -> np.ndarray:
        """The 95% intervals: both log-ratios and then the three fractions, by lower and upper."""
        return self.summary[-2 * _MEASURES :].reshape(_MEASURES, 2, -1)

    def percent(self, estimator: Estimator = Estimator.EXPECTED) -> np.ndarray:
        if estimator is Estimator.LOG_RATIO:
            return self.questions.ratios.to_percent(self.log_ratios)
        expected = self.summary[2:_MEASURES]
        return 100 * (expected / expected.sum(axis=0))

    def probabilities(self, scheme: Scheme) -> np.ndarray:
        """A row for each class."""
        schemes = self.questions.schemes
        first = _MEASURES + sum(len(other.classes) for other in schemes[: schemes.index(scheme)])
        weights = self.summary[first : first + len(scheme.classes)]
        return weights / weights.sum(axis=0)

    def classes(self, scheme: Scheme, estimator: Estimator = Estimator.EXPECTED) -> np.ndarray:
        """The most probable class; with the log-ratio estimator, the class of its fractions."""
        if estimator is Estimator.LOG_RATIO:
            return self.questions.classify(scheme, self.percent(estimator))
        likeliest = self.probabilities(scheme).argmax(axis=0) + 1
        return np.where(self.is_known, likeliest, UNCLASSIFIED).astype(np.uint8)

    def confidence(self, scheme: Scheme, estimator: Estimator = Estimator.EXPECTED) -> np.ndarray:
        """The probability of the class that `classes` gives."""
        rows = self.classes(scheme, estimator).astype(int) - 1
        return self.probabilities(scheme)[rows, np.arange(len(rows))]

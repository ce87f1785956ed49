"""Simulated seabeds, whose truth is known in every cell, and simulated and real surveys."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from ..algorithms.example.fields import rough_surface
from ..algorithms.learning.folds import joined_folds
from ..algorithms.sediment.estimates import Estimates
from ..algorithms.sediment.logratios import LogRatios
from ..algorithms.sediment.model import Training
from ..algorithms.sediment.places import Places, Plane
from ..algorithms.sediment.samples import PARTS
from ..algorithms.sediment.survey import Predictor, Survey, encode, join_repeats
from ..algorithms.sediment.trained import SeabedModel, Settings
from ..algorithms.sediment.validation import assess, validate

_SIDE = 128
_CELL_KM = 0.5
_CLUSTER_SPREAD_CELLS = 3


@dataclass(frozen=True, eq=False)
class Samples:
    """`values` is (predictors, samples), `percent` is (3, samples) and `plane_km` (samples, 2)."""

    values: np.ndarray
    percent: np.ndarray
    plane_km: np.ndarray

    def chosen(self, index: np.ndarray) -> "Samples":
        return Samples(self.values[:, index], self.percent[:, index], self.plane_km[index])

    def training(self, settings: Settings, map_km: np.ndarray | None = None) -> Training:
        predictors = [Predictor(str(number)) for number in range(len(self.values))]
        stations = join_repeats(len(self.plane_km), self.plane_km @ [1, 1j])
        known = predictors, encode(predictors, self.values), self.percent, stations, self.plane_km
        return Training(Survey(*known, Plane(False, 0, 0), map_km), settings)

    def assessed_model(self, settings: Settings, map_km: np.ndarray) -> SeabedModel:
        training = self.training(settings, map_km)
        model, _ = training.fit()
        return replace(model, assessment=assess(validate(training, model)))

    def predicted_by(self, model: SeabedModel) -> Estimates:
        east, north = 1000 * self.plane_km.T
        return model.estimate(self.values.astype(np.float32), Places(east, north, ""))


@dataclass(frozen=True, eq=False)
class Seabed:
    """`predictors` is (predictors, cells), and `log_ratios` is (2, cells), without noise."""

    predictors: np.ndarray
    log_ratios: np.ndarray
    noise: float

    @classmethod
    def simulated(cls, random: np.random.Generator, signal: float = 1.0) -> "Seabed":
        """Three predictors matter and one does not. Part of the pattern has no predictor at all.

        The scale and the strength of that part, and the samples' noise, differ between seabeds.
        """
        scales = 24, 16, 3, 20, *[random.uniform(4, 16)] * 2
        depth, stress, relief, other, *unseen = (
            rough_surface(random, (_SIDE, _SIDE), scale).ravel() for scale in scales
        )
        known = [
            0.5 * depth - np.tanh(1.5 * stress),
            1.5 - 0.5 * stress - 0.4 * relief * (depth < 0),
        ]
        pattern = np.array(known) + random.uniform(0.3, 1.2) * np.array(unseen)
        predictors = np.array([depth, np.exp(stress), relief, other])
        return cls(predictors, signal * pattern, random.uniform(0.3, 0.9))

    def spread(self, random: np.random.Generator, count: int) -> Samples:
        return self._at(random, random.choice(_SIDE**2, count, replace=False))

    def clustered(self, random: np.random.Generator, clusters: int, each: int) -> Samples:
        """The clusters follow one another in the samples."""
        middles = random.uniform(0.08 * _SIDE, 0.92 * _SIDE, (2, clusters, 1))
        cells = middles + _CLUSTER_SPREAD_CELLS * random.standard_normal((2, clusters, each))
        rows, columns = cells.reshape(2, -1).astype(int).clip(0, _SIDE - 1)
        return self._at(random, rows * _SIDE + columns)

    def _at(self, random: np.random.Generator, cells: np.ndarray) -> Samples:
        ratios = self.log_ratios[:, cells] + self.noise * random.standard_normal((2, len(cells)))
        plane_km = _CELL_KM * np.column_stack(np.divmod(cells, _SIDE))
        return Samples(self.predictors[:, cells], LogRatios().to_percent(ratios), plane_km)


def read_survey(path: Path) -> tuple[Samples, dict[str, np.ndarray]]:
    """A real survey with predictors p0, p1, ..., and its fixed folds: random, and in blocks."""
    table = pd.read_csv(path)
    values, percent = table.filter(regex=r"^p\d").to_numpy().T, table[list(PARTS)].to_numpy().T
    folds = {kind: table[f"{kind}_fold"].to_numpy() for kind in ("random", "block")}
    return Samples(values, percent, table[["x_km", "y_km"]].to_numpy()), folds


def held_out(
    samples: Samples,
    folds: np.ndarray,
    settings: Settings,
    map_km: np.ndarray | None = None,
) -> np.ndarray:
    """Each fold is predicted by a model that never saw it, not even in its own validation."""

    def predict(known: Samples, held: Samples) -> np.ndarray:
        return held.predicted_by(known.training(settings, map_km).fit()[0]).values()

    return by_fold(samples, folds, predict)


def by_fold(
    samples: Samples, folds: np.ndarray, predict: Callable[[Samples, Samples], np.ndarray]
) -> np.ndarray:
    parts = [
        predict(samples.chosen(folds != f), samples.chosen(folds == f))
        for f in range(folds.max() + 1)
    ]
    return joined_folds(parts, folds)


def rmse(measured: np.ndarray, predicted: np.ndarray) -> float:
    return float(np.sqrt(np.mean((measured - predicted) ** 2)))


def explained(measured: np.ndarray, predicted: np.ndarray) -> float:
    """The percentage of the variance, pooled over the rows."""
    return 100 * (1 - rmse(measured, predicted) ** 2 / measured.var(axis=1).mean())

"""A trained sediment model, and how to train one."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import numpy as np
import pandas as pd

from ..errors import InputError
from ..forest.bags import Bags, balancing_weights
from ..forest.growing import Design, Forests, grow_forests, permutation_importance
from ..grids.frame import Frame
from ..progress import SILENT, Progress
from ..translation import tr
from .applicability import Applicability, fit_applicability
from .logratios import LogRatios
from .rock import RockModel
from .schemes import EUNIS
from .splits import FOLDS, Blocks, random_folds, spatial_blocks
from .survey import Predictor, Survey

MOST_TREES_FOR_CHECKS = 200
"""Forests that are grown only to be scored need no more: their error has levelled off by then."""

# A rarer class is not raised to a full share, or a handful of samples would fill every bag.
_RAREST_CLASS_SHARE = 0.05


class Balance(Enum):
    NONE = "none"
    CLASS = "class"
    SPACE = "space"


@dataclass(frozen=True)
class Settings:
    """`tries` is the number of predictors per split, and 0 means a third of them."""

    trees: int = 1000
    seed: int = 0
    ratios: LogRatios = field(default_factory=LogRatios)
    balance: Balance = Balance.NONE
    tries: int = 0
    block_km: float | None = None


@dataclass(frozen=True, eq=False)
class SedimentModel:
    """`percent` is the training samples', (3, samples). `grid` is where predictors were aligned."""

    predictors: Sequence[Predictor]
    settings: Settings
    forests: Forests
    percent: np.ndarray
    applicability: Applicability
    grid: Frame | None = None
    rock: RockModel | None = None


@dataclass(frozen=True, eq=False)
class Importance:
    """Each is (2, predictors): the fall in the sum of squares, and the rise in out-of-bag MSE."""

    purity: np.ndarray
    permutation: np.ndarray
    overall: np.ndarray
    """(predictors,): that rise as a share of each log-ratio's variance, averaged over the two."""

    def table(self, predictors: Sequence[Predictor], targets: Sequence[str]) -> pd.DataFrame:
        rows = [
            (predictors[i].name, target, self.purity[forest, i], self.permutation[forest, i])
            for forest, target in enumerate(targets)
            for i in np.argsort(-self.overall)
        ]
        return pd.DataFrame(rows, columns=["predictor", "target", "node_purity", "permutation"])


@dataclass(frozen=True, eq=False)
class Training:
    """A survey with the settings to learn from it, and what follows from the two."""

    survey: Survey
    settings: Settings

    @cached_property
    def targets(self) -> np.ndarray:
        targets = self.settings.ratios.of(self.survey.percent)
        if not np.ptp(targets, axis=1).any():
            raise InputError(tr("All samples have the same fractions. Check the chosen fields."))
        return targets

    @cached_property
    def blocks(self) -> Blocks | None:
        survey, settings = self.survey, self.settings
        if survey.plane_km is None:
            return None
        return spatial_blocks(survey.plane_km, survey.stations, settings.block_km, settings.seed)

    @property
    def folds(self) -> np.ndarray:
        """Spatial; or random, if the samples have no positions."""
        if self.blocks:
            return self.blocks.folds
        return random_folds(self.survey.stations, FOLDS, self.settings.seed)

    def bags(self, chosen: np.ndarray | slice = slice(None), seed_step: int = 0) -> Bags:
        """For forests on the `chosen` samples."""
        weights = None
        if self.settings.balance is Balance.CLASS:
            classes = EUNIS.classify(*self.survey.percent[:, chosen])
            weights = balancing_weights(classes, _RAREST_CLASS_SHARE)
        elif self.settings.balance is Balance.SPACE:
            if self.blocks is None:
                raise InputError(tr("Samples without positions cannot be balanced across space."))
            weights = balancing_weights(
                self.blocks.numbers[chosen], 0.1 / self.blocks.numbers.max()
            )
        return Bags.of(self.survey.stations[chosen], self.settings.seed + seed_step, weights)

    def relative(self, losses: np.ndarray) -> np.ndarray:
        """Squared errors, (..., 2, any), as shares of the variance, averaged over the two."""
        variances = np.where(np.ptp(self.targets, axis=1) > 0, self.targets.var(axis=1), np.inf)
        return (losses / variances[:, None]).mean(axis=-2)

    def fit_without(
        self, is_held: np.ndarray, design: Design, progress: Progress, executor: Executor | None
    ) -> Forests:
        """Forests to be scored on the samples that are held out."""
        kept = ~is_held
        trees, tries = min(self.settings.trees, MOST_TREES_FOR_CHECKS), self.settings.tries
        known = design.of_samples(kept), self.targets[:, kept], self.bags(kept)
        return grow_forests(*known, trees, tries, progress, executor)[0]

    def fit(
        self, progress: Progress = SILENT, executor: Executor | None = None
    ) -> tuple[SedimentModel, Importance]:
        """The model on all samples."""
        survey, settings, folds = self.survey, self.settings, self.folds
        growing, scrambling, measuring = progress.split(16, 3, 1)
        known = survey.design, self.targets, self.bags()
        forests, purity = grow_forests(*known, settings.trees, settings.tries, growing, executor)
        losses = permutation_importance(
            forests, *known, MOST_TREES_FOR_CHECKS, scrambling, executor
        ).mean(axis=0)
        importance = Importance(purity, losses, self.relative(losses))
        area = fit_applicability(survey.design, importance.overall, folds, measuring, executor)
        model = SedimentModel(survey.predictors, settings, forests, survey.percent, area)
        return model, importance

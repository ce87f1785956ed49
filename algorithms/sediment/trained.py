"""A trained model, with the settings that it was trained with and the scores that it earned."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..grids.frame import Frame
from ..learning.applicability import Applicability
from ..learning.learners import Ensemble, PlainForests, scattered
from ..learning.members import ModelInputs
from ..progress import SILENT, Progress
from .estimates import Estimates, Quantities
from .places import Places, Plane
from .rock import RockModel
from .survey import Predictor
from .targets import Target

# The test is cautious, since the mean that must be beaten includes the held-out samples. At this
# level it passes under 5% of maps of pure noise.
_CLEARLY_BETTER_P = 0.1


class Method(Enum):
    ENSEMBLE = "ensemble"
    FOREST = "forest"


class Balance(Enum):
    NONE = "none"
    CLASS = "class"
    SPACE = "space"


@dataclass(frozen=True)
class Settings:
    """`tries` is the number of predictors per split, and 0 leaves it to the method."""

    trees: int = 1000
    seed: int = 0
    method: Method = Method.ENSEMBLE
    balance: Balance = Balance.NONE
    tries: int = 0
    block_km: float | None = None


class Score(NamedTuple):
    validation: str
    target: str
    metric: str
    value: float


@dataclass(frozen=True)
class Assessment:
    """A model's scores, and how those that stand for its map were found.

    `design` and `block_km` are the `Split`'s kind and block size. The distances are its medians.
    """

    scores: Sequence[Score]
    design: str
    folds: int
    block_km: float | None
    held_out_km: float | None
    map_km: float | None

    @property
    def validation(self) -> str:
        """The validation whose scores are quoted: spatial, or out-of-bag without positions."""
        return "oob" if self.design == "random" else "spatial"

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.scores, columns=Score._fields)

    def stated(self, target: str) -> dict[str, float]:
        """That validation's scores for one target, by metric."""
        return {s.metric: s.value for s in self.scores if s[:2] == (self.validation, target)}

    def beats_the_mean(self, target: Target) -> bool:
        return self.stated(target.name)["p_value"] < _CLEARLY_BETTER_P


@dataclass(frozen=True, eq=False)
class SeabedModel:
    """`measured` and `plane_km` are the training samples'. `grid` is where predictors were aligned.

    A model of format 1 has no `plane`, `plane_km` or `assessment`.
    """

    predictors: Sequence[Predictor]
    settings: Settings
    target: Target
    learner: PlainForests | Ensemble
    measured: np.ndarray
    applicability: Applicability
    plane: Plane | None = None
    plane_km: np.ndarray | None = None
    grid: Frame | None = None
    rock: RockModel | None = None
    assessment: Assessment | None = None

    @property
    def places(self) -> Places | None:
        """The samples' positions, if they are known."""
        return None if self.plane is None else self.plane.places(np.asarray(self.plane_km))

    @property
    def uses_position(self) -> bool:
        learner = self.learner
        return isinstance(learner, Ensemble) and learner.members.position_forest is not None

    def estimate(
        self,
        features: np.ndarray,
        places: Places | None = None,
        quantities: Quantities | None = None,
        progress: Progress = SILENT,
        executor: Executor | None = None,
    ) -> Estimates:
        """At any points. `features` is (columns, points), as `encode` gives, and has no NaN.

        A model that `uses_position` needs the points' `places`.
        """
        quantities = quantities or Quantities(self.target, self.target.schemes[:1])
        plane_km = None
        if self.uses_position:
            if self.plane is None or places is None:
                raise ValueError("this model needs the places of the points")
            plane_km = self.plane.km(places)
        preparing, predicting = progress.split(1, 4)
        summarise = self.learner.summariser(
            quantities.at_samples(self.measured), preparing, executor
        )
        summary = summarise(ModelInputs(features, plane_km), scattered(predicting, executor))
        return Estimates(quantities, summary)

"""The chance of rock, learnt from places where it was seen against places that gave sediment."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..forest.bags import Bags, balancing_weights
from ..forest.growing import Design, Forests, grow_forests
from ..forest.predicting import SampleValues, predict_cells, predict_points
from ..progress import SILENT, Progress
from .survey import Survey


@dataclass(frozen=True, eq=False)
class RockModel:
    forests: Forests
    is_rock: np.ndarray

    @cached_property
    def sample_values(self) -> SampleValues:
        return SampleValues.of(self.is_rock[None])

    def probability(self, features: np.ndarray) -> np.ndarray:
        return predict_cells(self.forests, self.sample_values, features)[0].clip(0, 1)


def fit_rock(
    survey: Survey,
    rock_features: np.ndarray,
    trees: int,
    seed: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> tuple[RockModel, np.ndarray]:
    """The model, and its out-of-bag probabilities. `rock_features` has each rock cell once.

    Both kinds weigh the same in a bag, since their numbers reflect only the effort of surveys.
    """
    sediment, stations = survey.design, survey.stations
    design = Design(np.hstack([sediment.features, rock_features]), sediment.predictor_of_column)
    rock_stations = stations.max() + 1 + np.arange(rock_features.shape[1])
    is_rock = np.arange(design.features.shape[1]) >= len(stations)
    bags = Bags.of(np.concatenate([stations, rock_stations]), seed, balancing_weights(is_rock))
    growing, scoring = progress.split(3, 1)
    forests = grow_forests(design, is_rock[None], bags, trees, 0, growing, executor)
    model = RockModel(forests, is_rock)
    unseen = predict_points(forests, model.sample_values, design.features, True, scoring, executor)
    return model, unseen[0]

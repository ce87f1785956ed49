"""The chance of rock, learnt from places where it was seen against places that gave sediment."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..progress import SILENT, Progress
from .bags import Bags, balancing_weights
from .forest import Design, Forests, grow_forests
from .survey import Survey
from .weights import Responses, summarise, summarise_points


@dataclass(frozen=True, eq=False)
class RockModel:
    forests: Forests
    is_rock: np.ndarray

    @cached_property
    def responses(self) -> Responses:
        return Responses.of(self.is_rock[None])

    def probability(self, features: np.ndarray) -> np.ndarray:
        return summarise(self.forests, self.responses, features)[0].clip(0, 1)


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
    design = Design(np.hstack([sediment.features, rock_features]), sediment.owners)
    rock_stations = stations.max() + 1 + np.arange(rock_features.shape[1])
    is_rock = np.arange(design.features.shape[1]) >= len(stations)
    bags = Bags.of(np.concatenate([stations, rock_stations]), seed, balancing_weights(is_rock))
    growing, scoring = progress.split(3, 1)
    forests, _ = grow_forests(design, is_rock[None], bags, trees, 0, growing, executor)
    model = RockModel(forests, is_rock)
    unseen = summarise_points(forests, model.responses, design.features, bags, scoring, executor)
    return model, unseen[0]

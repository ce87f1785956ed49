"""Partial dependence: the mean prediction as one or two predictors are set to each value.

Of an ensemble, it is that of the forest which knows no positions.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..forest.predicting import SampleValues, predict_cells
from ..parallel import map_pieces
from ..progress import SILENT, Progress
from .estimates import Estimates, Quantities
from .schemes import EUNIS, SIMPLIFIED_FOLK
from .survey import Predictor, encode, predictor_of_columns
from .targets import Fractions
from .trained import SeabedModel

_STEPS = 24
_SAMPLES = 64
_SAMPLES_PER_PIECE = 8


@dataclass(frozen=True, eq=False)
class Dependence:
    """`estimates` has a cell for each combination of `levels`, the last varying fastest."""

    predictors: Sequence[Predictor]
    levels: Sequence[np.ndarray]
    estimates: Estimates


def partial_dependence(
    model: SeabedModel,
    chosen: Sequence[int],
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Dependence:
    """On the predictors numbered in `chosen`, averaged over a random subset of the samples."""
    features, predictor_of_column = (
        model.applicability.features,
        predictor_of_columns(model.predictors),
    )
    predictors = [model.predictors[index] for index in chosen]
    levels = [
        np.sort(predictor.categories)
        if predictor.categories
        else _even_steps(features[predictor_of_column == index])
        for index, predictor in zip(chosen, predictors, strict=True)
    ]
    settings = encode(predictors, [axis.ravel() for axis in np.meshgrid(*levels, indexing="ij")])
    subset = np.random.default_rng(model.settings.seed).permutation(features.shape[1])[:_SAMPLES]
    columns = np.concatenate([np.flatnonzero(predictor_of_column == index) for index in chosen])
    count = settings.features.shape[1]
    # In squares of 8 x 8 levels, since a tile of cells that are alike reaches few leaves.
    squares = np.indices([len(steps) for steps in levels]).reshape(len(levels), -1) // 8
    order = np.lexsort(squares)
    pieces = []
    for samples in np.array_split(subset, _SAMPLES // _SAMPLES_PER_PIECE):
        piece = np.repeat(features[:, samples], count, axis=1)
        piece[columns] = np.tile(settings.features[:, order], len(samples))
        pieces.append(piece)

    schemes = [EUNIS, SIMPLIFIED_FOLK] if isinstance(model.target, Fractions) else []
    quantities = Quantities(model.target, schemes, intervals=False)
    values = SampleValues.of(quantities.at_samples(model.measured).values)
    work = partial(predict_cells, model.learner.forests, values)
    summary = np.hstack(list(map_pieces(work, pieces, progress, executor)))
    means = summary.reshape(len(summary), len(subset), count).mean(axis=1)[:, np.argsort(order)]
    return Dependence(predictors, levels, Estimates(quantities, means))


def _even_steps(values: np.ndarray) -> np.ndarray:
    low, high = np.quantile(values, [0.01, 0.99])
    return np.linspace(low, high, _STEPS)


def leading_dependences(
    model: SeabedModel,
    importance: np.ndarray,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> list[Dependence]:
    """One-way for the four most important predictors, and two-way for the first two."""
    leading = np.argsort(-importance, kind="stable")[:4].tolist()
    choices = [[index] for index in leading] + [leading[:2]] * (len(leading) > 1)
    return [partial_dependence(model, c, part, executor) for c, part in progress.each(choices)]

"""Forests beside scikit-learn and quantile-forest."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from ..algorithms.forest.bags import Bags
from ..algorithms.forest.growing import LEAST_TO_SPLIT, grow_forests
from ..algorithms.forest.predicting import SampleValues, predict_points
from ..algorithms.learning.applicability import Applicability
from ..algorithms.learning.learners import PlainForests
from ..algorithms.parallel import slices
from ..algorithms.sediment.estimates import Estimator
from ..algorithms.sediment.logratios import LogRatios
from ..algorithms.sediment.mapping import Mapper, Product
from ..algorithms.sediment.model import Training
from ..algorithms.sediment.places import Plane
from ..algorithms.sediment.survey import Predictor, Survey, encode
from ..algorithms.sediment.targets import Fractions
from ..algorithms.sediment.trained import Method, SeabedModel, Settings
from .contest import Agreement, Contest
from .measuring import CORES, Timing
from .scikit_trees import from_scikit_learn
from .seabeds import PREDICTORS, SIDE, shelf_survey

_TREES, _FEW_TREES = 1000, 100
_BLOCK = 512
_CELL_KM = 0.5
_WINDOW = np.s_[..., _BLOCK : 2 * _BLOCK, : 2 * _BLOCK]
_STRIP = np.s_[..., _BLOCK : _BLOCK + 128, : 2 * _BLOCK]
_PEER_CELLS_AT_ONCE = 65_536
_WITH_INTERVALS = Product.FRACTIONS, Product.INTERVALS


def _inputs(folder: Path) -> tuple[np.ndarray, Survey]:
    with np.load(shelf_survey(folder)) as file:
        rasters, cells, percent = file["predictors"], file["cells"], file["percent"]
    predictors = [Predictor(name) for name in PREDICTORS]
    design = encode(predictors, rasters.reshape(len(rasters), -1)[:, cells])
    plane_km = _CELL_KM * np.column_stack(np.divmod(cells, SIDE))
    return rasters, Survey(
        predictors, design, percent, np.arange(len(cells)), plane_km, Plane(False, 0, 0)
    )


def _fitted(kind: Any, survey: Survey, trees: int = _FEW_TREES) -> list[Any]:
    """A forest for each log-ratio, with the paper's settings."""
    options = {"max_features": len(PREDICTORS) // 3, "min_samples_split": LEAST_TO_SPLIT}
    return [
        kind(trees, n_jobs=CORES, random_state=0, **options).fit(survey.design.features.T, y)
        for y in LogRatios().of(survey.measured)
    ]


def _rows(rasters: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(rasters.reshape(len(rasters), -1).T)


def _mapped(model: SeabedModel, products: Collection[Product], rasters: np.ndarray) -> np.ndarray:
    """The three fractions; with intervals, then both bounds of both log-ratios."""
    mapper = Mapper(model, products, Estimator.LOG_RATIO)
    strips = []
    for rows in slices(rasters.shape[1], _BLOCK):
        maps = mapper.map_block(rasters[:, rows])
        bounds = [maps[Product.INTERVALS][[0, 1, 3, 4]]] if Product.INTERVALS in maps else []
        strips.append(np.vstack([maps[Product.FRACTIONS], *bounds]))
    return np.hstack(strips)


def our_prediction(products: Collection[Product], trial: Timing) -> np.ndarray:
    """From the very trees that the peer has."""
    rasters, survey = _inputs(trial.folder)
    features = survey.design.features
    forests = from_scikit_learn(_fitted(RandomForestRegressor, survey), features.T)
    unused = Applicability(features, np.ones(len(features)), 0)
    model = SeabedModel(
        survey.predictors,
        Settings(),
        Fractions(),
        PlainForests(forests),
        survey.measured,
        unused,
    )
    return trial.time(partial(_mapped, model, products, rasters[_WINDOW]), 4)


def scikit_means(trial: Timing) -> np.ndarray:
    rasters, survey = _inputs(trial.folder)
    forests, rows = _fitted(RandomForestRegressor, survey), _rows(rasters[_WINDOW])
    means = trial.time(lambda: np.array([forest.predict(rows) for forest in forests]), 3)
    return LogRatios().to_percent(means)


def our_growing(trial: Timing) -> np.ndarray:
    rasters, survey = _inputs(trial.folder)
    known = survey.design, LogRatios().of(survey.measured), Bags(survey.stations), _FEW_TREES
    forests = trial.time(partial(grow_forests, *known), 3)
    return predict_points(forests, SampleValues.of(known[1]), _rows(rasters[_STRIP]).T)


def intel_growing(trial: Timing) -> np.ndarray:
    from sklearnex.ensemble import RandomForestRegressor as IntelForest

    rasters, survey = _inputs(trial.folder)
    trial.notes.append("scikit-learn-intelex splits on 256 bins of each predictor; ours are exact.")
    forests = trial.time(partial(_fitted, IntelForest, survey), 3)
    return np.array([forest.predict(_rows(rasters[_STRIP])) for forest in forests])


def alike_log_ratios(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    correlation = np.min([np.corrcoef(pair)[0, 1] for pair in zip(ours, theirs, strict=True)])
    return Agreement(correlation > 0.95, f"log-ratios correlate at {correlation:.2f}")


def same_fractions(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    error = np.abs(ours[:3].reshape(3, -1) - theirs[:3]).max()
    return Agreement(error < 0.01, f"fractions within {error:.0e} points")


def _peer_intervals(forests: list[Any], rows: np.ndarray) -> np.ndarray:
    """In blocks on threads, since its own threads find the leaves and not the quantiles."""

    def predict(cells: slice) -> np.ndarray:
        means = np.array([RandomForestRegressor.predict(f, rows[cells]) for f in forests])
        bounds = [forest.predict(rows[cells], [0.025, 0.975]).T for forest in forests]
        return np.vstack([LogRatios().to_percent(means), *bounds])

    for forest in forests:
        forest.set_params(n_jobs=1)
    with ThreadPoolExecutor(CORES) as threads:
        return np.hstack(list(threads.map(predict, slices(len(rows), _PEER_CELLS_AT_ONCE))))


def quantile_forest_intervals(trial: Timing) -> np.ndarray:
    from quantile_forest import RandomForestQuantileRegressor

    rasters, survey = _inputs(trial.folder)
    forests = _fitted(RandomForestQuantileRegressor, survey)
    trial.notes.append(
        "quantile-forest has its default and fastest setting, which keeps one sample of each "
        "leaf. Shelf Sea weighs all of them, and also gives the intervals of the three fractions."
    )
    return trial.time(partial(_peer_intervals, forests, _rows(rasters[_WINDOW])), 2)


def _bounds_agree(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    """Its bounds are those of a random draw from each tree, so they agree only on average."""
    bounds = ours[3:].reshape(4, -1)
    width = np.mean(bounds[1::2] - bounds[::2])
    error = np.abs(bounds - theirs[3:]).mean() / width
    return Agreement(error < 0.1, f"bounds within {error:.0%} of the width on average")


def same_intervals(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    means, bounds = same_fractions(ours, theirs), _bounds_agree(ours, theirs)
    return Agreement(means.holds and bounds.holds, f"{means.evidence}, {bounds.evidence}")


def our_map(trial: Timing) -> np.ndarray:
    """The default model is timed. The paper's, which is the peer's kind, gives the result."""
    rasters, survey = _inputs(trial.folder)
    placed = np.vstack([rasters, _CELL_KM * np.indices(rasters.shape[1:])], dtype=np.float32)
    # Compiles the kernels.
    _mapped(Training(survey, Settings(2)).fit()[0], _WITH_INTERVALS, placed[:, :8])
    model = trial.time(lambda: Training(survey, Settings(_TREES)).fit()[0])
    trial.time(partial(_mapped, model, _WITH_INTERVALS, placed))
    model, _ = Training(survey, Settings(_TREES, method=Method.FOREST)).fit()
    return _mapped(model, _WITH_INTERVALS, rasters[_STRIP])


def quantile_forest_map(trial: Timing) -> np.ndarray:
    from quantile_forest import RandomForestQuantileRegressor

    rasters, survey = _inputs(trial.folder)
    rows = _rows(rasters[_STRIP])
    trial.notes.append(
        "Shelf Sea is timed with its default ensemble, which includes its spatial validation, "
        "importance and the area of applicability. The agreement is that of its plain forests. "
        f"The peer is trained in full; its prediction is timed on {len(rows):,} cells, and "
        "scaled to all."
    )
    forests = trial.time(partial(_fitted, RandomForestQuantileRegressor, survey, _TREES))
    return trial.time(partial(_peer_intervals, forests, rows), 1, SIDE**2 / len(rows))


def alike_maps(ours: np.ndarray, theirs: np.ndarray) -> Agreement:
    """The two grow different random trees."""
    error, bounds = np.abs(ours[:3].reshape(3, -1) - theirs[:3]).mean(), _bounds_agree(ours, theirs)
    evidence = f"fractions within {error:.1f} points and {bounds.evidence}"
    return Agreement(error < 2 and bounds.holds, evidence)


CONTESTS = [
    Contest(
        "forest-grow",
        "Grow 2 × 100 trees on 38,009 samples and 8 predictors",
        shelf_survey,
        our_growing,
        "scikit-learn-intelex",
        intel_growing,
        alike_log_ratios,
        least_ratio=3,
        packages=["scikit-learn-intelex"],
    ),
    Contest(
        "forest-mean",
        "Means of 2 × 100 trees on 38,009 samples and 8 predictors, at 524,288 cells",
        shelf_survey,
        partial(our_prediction, [Product.FRACTIONS]),
        "scikit-learn",
        scikit_means,
        same_fractions,
        least_ratio=4,
        packages=["scikit-learn"],
    ),
    Contest(
        "forest-interval",
        "The same with 95% intervals",
        shelf_survey,
        partial(our_prediction, _WITH_INTERVALS),
        "quantile-forest",
        quantile_forest_intervals,
        same_intervals,
        least_ratio=4,
        packages=["quantile-forest"],
    ),
    Contest(
        "train-and-map",
        "Train 2 × 1,000 trees, and map 2.7 million cells with intervals",
        shelf_survey,
        our_map,
        "quantile-forest",
        quantile_forest_map,
        alike_maps,
        least_ratio=12,
        most_bytes=3e9,
        packages=["quantile-forest"],
    ),
]

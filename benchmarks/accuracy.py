"""The accuracy of the default seabed model, beside three usual methods from scikit-learn."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor, RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern, WhiteKernel

from ..algorithms.forest.growing import LEAST_TO_SPLIT
from ..algorithms.learning.members import ModelInputs
from ..algorithms.sediment.trained import Settings
from ..validity.seabeds import Samples, Seabed, by_fold, explained, held_out, read_survey
from ..validity.trial import DATA
from .contest import Agreement, Contest
from .measuring import CORES, Timing

_TREES = 200
_MOST_FOR_VARIOGRAM = 400
_FOREST = {
    "max_features": 1 / 3,
    "min_samples_split": LEAST_TO_SPLIT,
    "n_jobs": CORES,
    "random_state": 0,
}


def _surveys() -> dict[str, tuple[Samples, np.ndarray]]:
    """A simulated one, and those real ones that are at hand."""
    random = np.random.default_rng(0)
    found = {"simulated": (Seabed.simulated(random).spread(random, 500), np.arange(500) % 5)}
    for path in sorted(DATA.glob("folds/*.csv")):
        samples, folds = read_survey(path)
        found |= {f"{path.stem.title()} {kind}": (samples, each) for kind, each in folds.items()}
    return found


def _plain_forest(known: Samples, held: Samples) -> np.ndarray:
    forest = RandomForestRegressor(_TREES, **_FOREST).fit(known.values.T, known.percent.T)
    return forest.predict(held.values.T).T


def _extra_trees(known: Samples, held: Samples) -> np.ndarray:
    rows, new_rows = (ModelInputs(s.values, s.plane_km).with_position().T for s in (known, held))
    return ExtraTreesRegressor(_TREES, **_FOREST).fit(rows, known.percent.T).predict(new_rows).T


def _kriging(known: Samples, held: Samples) -> np.ndarray:
    """With an exponential variogram and a nugget, fitted by maximum likelihood."""
    means, spread = known.percent.mean(axis=1), known.percent.std()
    values, step = (
        (known.percent.T - means) / spread,
        len(known.plane_km) // _MOST_FOR_VARIOGRAM + 1,
    )
    start = 0.3 * Matern(known.plane_km.std() / 3, nu=0.5) + WhiteKernel(0.3)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        kernel = GaussianProcessRegressor(start).fit(known.plane_km[::step], values[::step]).kernel_
    process = GaussianProcessRegressor(kernel, optimizer=None).fit(known.plane_km, values)
    return (means + spread * process.predict(held.plane_km)).T


_PEERS = {
    "plain forest": _plain_forest,
    "extra trees with position": _extra_trees,
    "kriging": _kriging,
}


def our_scores(trial: Timing) -> pd.Series:
    scores = {}
    for name, (samples, folds) in _surveys().items():
        predicted = trial.time(partial(held_out, samples, folds, Settings(_TREES)))
        scores[name] = explained(samples.percent, predicted)
    trial.notes.append(_note("Shelf Sea", pd.Series(scores)))
    return pd.Series(scores)


def peer_scores(trial: Timing) -> pd.DataFrame:
    scores = pd.DataFrame(
        {
            name: {
                peer: explained(s.percent, by_fold(s, folds, work)) for peer, work in _PEERS.items()
            }
            for name, (s, folds) in _surveys().items()
        }
    )
    trial.notes += [_note(str(peer), row) for peer, row in scores.iterrows()]
    return scores


def _note(method: str, scores: pd.Series) -> str:
    return f"{method} explains (%): " + ", ".join(
        f"{name} {score:.1f}" for name, score in scores.items()
    )


def is_more_accurate(ours: pd.Series, theirs: pd.DataFrame) -> Agreement:
    means = theirs.mean(axis=1)
    others = ", ".join(f"{peer} {mean:.1f}%" for peer, mean in means.items())
    return Agreement(
        ours.mean() > means.max(), f"on average {ours.mean():.1f}% explained; {others}"
    )


CONTESTS = [
    Contest(
        "map-accuracy",
        "Variance of the fractions explained in five folds, with 200 trees",
        None,
        our_scores,
        "scikit-learn",
        peer_scores,
        is_more_accurate,
        packages=["scikit-learn"],
    )
]

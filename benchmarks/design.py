"""Stations beside PySensors, and the covariance model beside our own length-scales."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import api
from ..algorithms.anomalies import anomalies
from ..algorithms.io.cubes import open_cubes
from ..algorithms.networks.correlation import Standardised
from ..algorithms.stations.design import design_network
from ..algorithms.stations.fields import Field
from ..algorithms.stations.search import Sites, choose_stations
from ..validity.trials.stations import held_out_share
from .contest import Agreement, Contest
from .measuring import Timing
from .seas import shelf_cube

_STATIONS = 10
_TRAIN, _TEST = slice(850), slice(860, None)


def _series(folder: Path) -> Standardised:
    matrix = open_cubes([shelf_cube(folder)], ["v0"])[0].sea_matrix()
    values, time = anomalies(matrix.values, matrix.time, "running", keep_unit=True)
    return Standardised.of(replace(matrix, values=values, time=time))


def _held_out(series: Standardised, rows: np.ndarray) -> float:
    """By plain least squares, for both sides."""
    train, test = series.rows[:, _TRAIN].T, series.rows[:, _TEST].T
    return held_out_share(train, test, rows, series.grid.area_km2[series.cells])


def our_stations(trial: Timing) -> float:
    series = _series(trial.folder)

    def problem() -> tuple[list[Field], Sites]:
        return [Field.of(series)], Sites.of(series.grid.positions, np.empty(0, int), series.cells)

    def choose() -> np.ndarray:
        fields, sites = problem()
        return choose_stations(fields, [_TRAIN], sites, _STATIONS)

    cells, whole = trial.time(choose, 3), Timing(trial.folder)
    whole.time(lambda: design_network(*problem(), _STATIONS))
    trial.notes.append(
        "both sides choose once, from the same anomalies. With its five folds, its baselines and "
        f"its map, which the peer does not make, Shelf Sea takes {whole.seconds:.1f} s."
    )
    return _held_out(series, np.searchsorted(series.cells, cells))


def pysensors_stations(trial: Timing) -> float:
    from pysensors import SSPOR
    from pysensors.basis import SVD

    series = _series(trial.folder)
    train = np.ascontiguousarray(series.rows[:, _TRAIN].T)
    model = SSPOR(SVD(_STATIONS, random_state=0), n_sensors=_STATIONS)
    return _held_out(series, trial.time(lambda: model.fit(train, quiet=True), 3).selected_sensors)


def is_ahead(ours: float, theirs: float) -> Agreement:
    return Agreement(ours > theirs, f"{ours:.1%} of held-out variance against its {theirs:.1%}")


def our_covariance(trial: Timing) -> float:
    path = shelf_cube(trial.folder)
    found = trial.time(lambda: api.covariance(path, variables="v0"), 2)
    return float(np.nanmedian(np.asarray(found.lengths)))


def our_circles(trial: Timing) -> float:
    path = shelf_cube(trial.folder)
    found = trial.time(lambda: api.length_scales(path, variables="v0"), 2)
    return float(np.nanmedian(found.lengths.sel(threshold=0.7)))


def alike(fitted: float, circles: float) -> Agreement:
    # A Gaussian's mean over a disc falls to 0.7 at 1.23 L.
    evidence = f"median L {fitted:.0f} km; the discs at 0.7 imply {circles / 1.23:.0f} km"
    return Agreement(abs(1.23 * fitted / circles - 1) < 0.15, evidence)


CONTESTS = [
    Contest(
        "covariance",
        "Covariance model of that cube, from its file",
        shelf_cube,
        our_covariance,
        "our `lengthscales`",
        our_circles,
        alike,
        least_ratio=0.5,
    ),
    Contest(
        "stations",
        f"{_STATIONS} stations in that cube, on {_TRAIN.stop} days",
        shelf_cube,
        our_stations,
        "PySensors, SVD basis",
        pysensors_stations,
        is_ahead,
        least_ratio=2,
        packages=["python-sensors"],
    ),
]

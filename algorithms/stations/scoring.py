"""How much of a field's variance its regression on some stations explains."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from .fields import Excerpt, Field, Steps, made_consistent

FOLDS = 5
_VALUES_PER_PIECE = 2_000_000


@dataclass(frozen=True, eq=False)
class Fit:
    """On all steps. `added` and `lost` have a share of the field's variance for each station.

    `explained` covers the grid, with the share of each sea cell's own variance.
    """

    explained: np.ndarray
    added: np.ndarray
    lost: np.ndarray


class _Network:
    """Stations made uncorrelated in their order, so that each adds its own part."""

    def __init__(self, stations: Excerpt, error: np.ndarray) -> None:
        self._error = np.diag(error)
        covariance = made_consistent(stations.covariance(stations))
        ridge = np.diag(stations.ridge(len(error)))
        self._whitening = np.linalg.inv(np.linalg.cholesky(covariance + self._error + ridge))

    def explained(self, trained: np.ndarray) -> np.ndarray:
        """The variance of each cell that the first 1, 2, … stations explain on their own steps."""
        return np.cumsum((self._whitening @ trained) ** 2, axis=0)

    def added(self, trained: np.ndarray, tested: np.ndarray, among: np.ndarray) -> np.ndarray:
        """The squared error that each station removes in each cell, after those before it.

        `trained` and `tested` are the stations' covariances with the cells, over the training and
        the test steps. `among` holds their covariances with each other over the test steps.
        """
        slopes = self._whitening @ trained
        overlap = self._whitening @ (among + self._error) @ self._whitening.T
        earlier = np.tril(overlap) + np.tril(overlap, -1)
        return slopes * (2 * self._whitening @ tested - earlier @ slopes)

    def lost(self, trained: np.ndarray) -> np.ndarray:
        """The variance of each cell that only each station explains."""
        precision = self._whitening.T @ self._whitening
        return (precision @ trained) ** 2 / precision.diagonal()[:, None]


def fit_stations(
    field: Field, cells: np.ndarray, progress: Progress = SILENT, executor: Executor | None = None
) -> Fit:
    stations, sea = field.excerpt(cells), field.series.cells
    network = _Network(stations, field.error[cells])

    def fit(piece: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        covariance = stations.covariance(field.excerpt(sea[piece]))
        # With gaps, the covariances can claim a little more than all the variance.
        total, weight = network.explained(covariance).clip(max=1), field.weight[sea[piece]]
        return total[-1], np.diff(total @ weight, prepend=0), network.lost(covariance) @ weight

    pieces = slices(len(sea), max(64, _VALUES_PER_PIECE // field.steps))
    explained, added, lost = zip(*map_pieces(fit, pieces, progress, executor), strict=True)
    shares = np.concatenate(explained).astype(np.float32)
    return Fit(field.series.grid.scatter(sea, shares), np.sum(added, 0), np.sum(lost, 0))


def fold_steps(field: Field) -> list[tuple[Steps, slice]]:
    """The training and the test steps of each fold.

    A test is one stretch of the record. The steps beside it resemble it, and are not trained on.
    """
    steps = field.steps
    margin = min(round(2 * steps / field.series.independent_steps()), steps // (2 * FOLDS))
    ends = np.linspace(0, steps, FOLDS + 1).round().astype(int)
    return [
        (field.training(np.r_[: max(start - margin, 0), stop + margin : steps]), slice(start, stop))
        for start, stop in pairwise(ends)
    ]


def held_out(
    field: Field,
    networks: Sequence[np.ndarray],
    train: Steps,
    test: Steps,
    sample: tuple[np.ndarray, np.ndarray],
) -> tuple[list[np.ndarray], float]:
    """For each network, the squared error that its first 1, 2, … stations remove on `test`.

    Also gives the error of the training mean. Both are means over `sample`: cells and weights.
    """
    (cells, weights), sites = sample, np.unique(np.concatenate(networks))
    trained, tested = field.excerpt(sites, train), field.excerpt(sites, test)
    trained_cells, tested_cells = field.excerpt(cells, train), field.excerpt(cells, test)
    shift, cell_shift = tested.mean - trained.mean, tested_cells.mean - trained_cells.mean
    with_trained, with_tested = trained.covariance(trained_cells), tested.covariance(tested_cells)
    removed = []
    for stations in networks:
        own = np.searchsorted(sites, stations)
        added = _Network(trained[own], field.error[stations]).added(
            with_trained[own],
            with_tested[own] + np.outer(shift[own], cell_shift),
            tested[own].covariance(tested[own]) + np.outer(shift[own], shift[own]),
        )
        removed.append(np.cumsum(added @ weights))
    return removed, float((tested_cells.deviation**2 + cell_shift**2) @ weights)

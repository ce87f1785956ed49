"""Chooses the stations from which linear regression explains most of the fields' variance.

Stations are added greedily, and then exchanged one at a time while that helps. In a large sea the
search starts on an even sample of the sites and goes on among the neighbours of those chosen, and
it is judged on a sample of the cells. So it never needs the covariance of all pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..grids.tiles import tree_order
from ..progress import SILENT, Progress
from .fields import Excerpt, Field, Steps, made_consistent

_SITES, _SITES_PER_STATION = 1200, 15
_TARGETS, _FEWEST_TARGETS, _TARGETS_PER_STATION = 2000, 500, 20
_NEIGHBOURS = 48
_EXCHANGES_PER_STATION = 5
_LEAST_GAIN = 1e-6
# A factor on the ridge, since a search favours sites whose score gaps or rounding have inflated.
_CAUTION = 5


@dataclass(frozen=True, eq=False)
class Sites:
    """The cells of the stations that exist, and those where a new one may go."""

    existing: np.ndarray
    free: np.ndarray
    tree: KDTree

    @classmethod
    def of(cls, positions: np.ndarray, existing: np.ndarray, allowed: np.ndarray) -> "Sites":
        free = np.setdiff1d(allowed, existing)
        free = free[tree_order(positions[free])]
        return cls(existing, free, KDTree(positions[free], balanced_tree=False))

    def without_existing(self, positions: np.ndarray) -> "Sites":
        return self.of(positions, self.existing[:0], np.append(self.free, self.existing))


def choose_stations(
    fields: Sequence[Field],
    steps: Sequence[Steps],
    sites: Sites,
    count: int,
    progress: Progress = SILENT,
) -> np.ndarray:
    """The cells of the existing stations, as given, then of `count` new ones by rank.

    `steps` has, for each field, those that may be used.
    """
    fixed, total = len(sites.existing), len(sites.existing) + count
    if count == 0:
        return sites.existing
    size = max(_TARGETS // len(fields), _FEWEST_TARGETS, _TARGETS_PER_STATION * total)
    offsets = (np.arange(len(fields)) + 0.25) / len(fields)
    targets = [_Targets.of(*each, size) for each in zip(fields, steps, offsets, strict=True)]
    stride = max(1.0, len(sites.free) / max(_SITES, _SITES_PER_STATION * count))
    first = sites.free[np.arange(0, len(sites.free) - 0.5, stride).astype(int)]
    adding, exchanging = progress.split(1, 1)

    pool = _Pool(targets, np.append(sites.existing, first), total)
    chosen = pool.extended(list(range(fixed)), range(fixed, len(pool.cells)), count, adding)
    chosen = pool.exchanged(chosen, fixed, exchanging)
    reach = max(_NEIGHBOURS, round(3 * stride)) if stride > 1 else 0
    while reach:
        cells, positions = pool.cells[chosen], fields[0].series.grid.positions
        nearest = sites.tree.query(positions[cells[fixed:]], reach)[1]
        others = np.setdiff1d(sites.free[nearest[:, :: reach // _NEIGHBOURS]], cells)
        pool = _Pool(targets, np.append(cells, others), total)
        chosen = pool.exchanged(list(range(total)), fixed, exchanging)
        reach = max(_NEIGHBOURS, reach // 12) if reach >= 2 * _NEIGHBOURS else 0
    return pool.cells[pool.extended(chosen[:fixed], chosen[fixed:], count, SILENT)]


@dataclass(frozen=True, eq=False)
class _Targets:
    """The cells of one field on which the search is judged."""

    field: Field
    steps: Steps
    excerpt: Excerpt
    root_weight: np.ndarray

    @classmethod
    def of(cls, field: Field, steps: Steps, offset: float, size: int) -> "_Targets":
        cells, weights = field.sample(size, offset)
        return cls(field, steps, field.excerpt(cells, steps), np.sqrt(weights, dtype=np.float32))


class _Regression:
    """One field regressed on any few of some sites.

    With P the sites' weighted covariances with the targets, C those among the sites, and M = P Pᵀ,
    the stations S explain trace(C[S, S]⁻¹ M[S, S]). Only the stations' columns of C and M are made.
    """

    def __init__(self, targets: _Targets, cells: np.ndarray, stations: int) -> None:
        self._sites = targets.field.excerpt(cells, targets.steps)
        self._with_targets = self._sites.covariance(targets.excerpt)
        self._with_targets *= targets.root_weight
        self._noise = targets.field.error[cells] + _CAUTION * self._sites.ridge(stations)
        self._squares = np.einsum("ij,ij->i", self._with_targets, self._with_targets)
        self._columns: dict[int, np.ndarray] = {}

    def prospects(self, chosen: list[int], exchanges: bool) -> tuple[float, np.ndarray]:
        """What `chosen` explain, and what each site would add.

        With `exchanges`, that is (sites, chosen): the change if the site replaces that station.
        """
        variance = self._sites.deviation**2
        if not chosen:
            return 0.0, self._squares / (variance + self._noise)
        c, m = self._columns_of(chosen)
        inverse = np.linalg.inv(made_consistent(c[chosen]) + np.diag(self._noise[chosen]))
        slopes = c @ inverse
        m_left = m - slopes @ m[chosen]
        # What the stations leave of each site's variance, and of its squared covariances.
        left = (variance - np.einsum("ij,ij->i", slopes, c)).clip(0) + self._noise
        squares = (self._squares - np.einsum("ij,ij->i", slopes, m + m_left)).clip(0)
        explained = float(np.vdot(inverse, m[chosen]))
        if not exchanges:
            return explained, squares / left
        # Removing a station gives back the part of the field that it alone had explained.
        precision = inverse.diagonal()
        loss = np.einsum("ij,ij->i", inverse @ m[chosen], inverse) / precision
        regained = slopes**2 / precision
        squares = squares[:, None] + 2 * slopes / precision * (m_left @ inverse) + regained * loss
        return explained, squares / (left[:, None] + regained) - loss

    def _columns_of(self, chosen: list[int]) -> np.ndarray:
        if new := [site for site in chosen if site not in self._columns]:
            c = self._sites[new].covariance(self._sites)
            m = self._with_targets[new] @ self._with_targets.T
            self._columns.update(zip(new, np.stack([c, m], axis=1), strict=True))
        return np.stack([self._columns[site] for site in chosen], axis=2, dtype=float)


class _Pool:
    """Sites to choose from, by their place in `cells`. Each field counts the same."""

    def __init__(self, targets: Sequence[_Targets], cells: np.ndarray, stations: int) -> None:
        self.cells = cells
        self._regressions = [_Regression(each, cells, stations) for each in targets]

    def extended(
        self, chosen: list[int], among: Sequence[int], count: int, progress: Progress
    ) -> list[int]:
        """With `count` more, each the one that adds most."""
        chosen, left = list(chosen), list(among)
        for number in range(count):
            progress.update(number / count)
            chosen.append(left.pop(self._prospects(chosen, False)[1][left].argmax()))
        return chosen

    def exchanged(self, chosen: list[int], fixed: int, progress: Progress) -> list[int]:
        """After the best exchanges, until none helps. The first `fixed` stations stay."""
        best, most = chosen, -np.inf
        for _ in range(_EXCHANGES_PER_STATION * len(chosen)):
            progress.check()
            explained, changes = self._prospects(chosen, True)
            if explained <= most:
                break
            best, most = chosen, explained
            changes[chosen] = changes[:, :fixed] = -np.inf
            site, place = divmod(int(changes.argmax()), len(chosen))
            if changes[site, place] < _LEAST_GAIN:
                break
            chosen = [*chosen[:place], site, *chosen[place + 1 :]]
        return best

    def _prospects(self, chosen: list[int], exchanges: bool) -> tuple[float, np.ndarray]:
        explained, changes = self._regressions[0].prospects(chosen, exchanges)
        for regression in self._regressions[1:]:
            more, further = regression.prospects(chosen, exchanges)
            explained, changes = explained + more, changes + further
        return explained, changes

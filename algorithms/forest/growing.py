"""Grows random forests that remember which samples lie in each leaf."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from ..errors import InputError
from ..memory import require_memory
from ..parallel import map_pieces, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .bags import Bags
from .extra_tree_kernel import grow_extra_tree
from .simd import AMOUNTS, GROUP_COLUMNS
from .tree_kernels import NODE, grow_tree, link_trees, member_span

LEAST_TO_SPLIT = 6
"""R's `nodesize` of 5: a node with that many samples or fewer is a leaf."""

_VALUES_PER_PIECE = 3_000_000
_PEAK_BYTES_PER_SAMPLE_AND_TREE = 20

_Grower = Callable[[np.ndarray, int, np.ndarray], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class Design:
    """The design matrix: `features` is float32, (columns, samples).

    `predictor_of_column` is in rising order. A categorical predictor has a column per category.
    """

    features: np.ndarray
    predictor_of_column: np.ndarray

    @property
    def predictors(self) -> int:
        return int(self.predictor_of_column[-1]) + 1

    def of_samples(self, chosen: np.ndarray) -> "Design":
        return Design(np.ascontiguousarray(self.features[:, chosen]), self.predictor_of_column)

    def of_predictors(self, chosen: np.ndarray) -> "Design":
        """Only the predictors numbered in `chosen`. Their order does not change."""
        kept = np.isin(self.predictor_of_column, chosen)
        return Design(
            self.features[kept], np.unique(self.predictor_of_column[kept], return_inverse=True)[1]
        )


@dataclass(frozen=True, eq=False)
class Forests:
    """A forest for each target, grown on the same bags. `roots` is (trees, targets).

    The `tree_kernels` module describes `nodes`. `draws` says how often each of `members` was drawn.
    """

    nodes: np.ndarray
    members: np.ndarray
    draws: np.ndarray
    roots: np.ndarray

    @classmethod
    def linked(
        cls, nodes: np.ndarray, members: np.ndarray, draws: np.ndarray, trees: int, targets: int
    ) -> "Forests":
        roots = np.empty(trees * targets, np.int64)
        if len(members) != len(draws) or not link_trees(nodes, draws, roots):
            raise ValueError("the nodes do not form whole trees")
        return cls(nodes, members, draws, roots.reshape(trees, targets))

    def first(self, trees: int) -> "Forests":
        """Only the first trees of each forest. The arrays are shared."""
        return Forests(self.nodes, self.members, self.draws, self.roots[:trees])

    def out_of_bag(self, samples: int) -> np.ndarray:
        """(trees, samples): whether each sample is missing from each tree's bag."""
        is_missing = np.ones((len(self.roots), samples), bool)
        for row, root in zip(is_missing, self.roots[:, 0], strict=True):
            row[self.members[slice(*member_span(self.nodes, root))]] = False
        return is_missing


def require_room(samples: int, trees: int) -> None:
    """Refuse forests, with `trees` in all, that memory or 32-bit links cannot hold."""
    work = tr("Growing {trees} trees on {samples} samples", trees=trees, samples=samples)
    remedy = tr("Lower the number of trees (TREES).")
    require_memory(_PEAK_BYTES_PER_SAMPLE_AND_TREE * samples * trees, work, remedy)
    if samples * trees >= 2**30:
        raise InputError(
            tr("{work} is more than a model holds. {remedy}", work=work, remedy=remedy)
        )


def grow_forests(
    design: Design,
    targets: np.ndarray,
    bags: Bags,
    trees: int,
    tries: int = 0,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Forests:
    """One of Breiman's random forests for each of `targets`, (targets, samples).

    A split tries `tries` predictors; by default a third of them.
    """
    require_room(targets.shape[1], trees * len(targets))
    ascending = np.argsort(design.features, axis=1, kind="stable").astype(np.uint32)
    first_columns = np.searchsorted(design.predictor_of_column, np.arange(design.predictors + 1))
    tries = tries or max(1, design.predictors // 3)
    growers = [
        partial(grow_tree, design.features, ascending, first_columns, target, tries)
        for target in np.ascontiguousarray(targets, float)
    ]
    return _grown(growers, bags, tree_batches(design.features, trees), progress, executor)


def grow_extra_forest(
    features: np.ndarray,
    targets: np.ndarray,
    bags: Bags,
    trees: int,
    share_tried: float | np.ndarray,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Forests:
    """A single forest of extremely randomised trees, whose splits serve all `targets` at once.

    A split tries each column of `features` with a chance of `share_tried`, which may be its own.
    """
    samples = targets.shape[1]
    require_room(samples, trees)
    centred = targets - targets.mean(axis=1, keepdims=True, dtype=float)
    groups = (
        _grouped(features, GROUP_COLUMNS),
        _grouped(centred / (centred.std() or 1), AMOUNTS - 1),
    )
    twins = np.unique(targets, axis=1, return_inverse=True)[1].ravel()
    chances = np.ones(len(groups[0]) * GROUP_COLUMNS, np.float32)
    chances[: len(features)] = share_tried
    grower = partial(grow_extra_tree, *groups, twins, 1 / chances.reshape(-1, GROUP_COLUMNS))
    return _grown([grower], bags, tree_batches(features, trees), progress, executor)


def tree_batches(features: np.ndarray, trees: int) -> list[range]:
    """Pieces of work that each take well under a second."""
    size = min(max(1, _VALUES_PER_PIECE // features.size), 25)
    return [range(trees)[piece] for piece in slices(trees, size)]


def _grouped(rows: np.ndarray, size: int) -> np.ndarray:
    """From (rows, samples) to (groups, samples, size), filled up with zeros."""
    padded = np.pad(rows.astype(np.float32), [(0, -len(rows) % size), (0, 0)])
    return padded.reshape(-1, size, rows.shape[1]).swapaxes(1, 2).copy()


def _grown(
    growers: Sequence[_Grower],
    bags: Bags,
    batches: list[range],
    progress: Progress,
    executor: Executor | None,
) -> Forests:
    pieces = map_pieces(partial(_grow_batch, growers, bags), batches, progress, executor)
    # Memory is slow to touch for the first time, so the three arrays are joined side by side.
    parts = list(zip(*pieces, strict=True))
    nodes, members, draws = map_pieces(np.concatenate, parts, executor=executor)
    return Forests.linked(nodes.view(NODE), members, draws, batches[-1].stop, len(growers))


def _grow_batch(growers: Sequence[_Grower], bags: Bags, trees: range) -> tuple[np.ndarray, ...]:
    """The nodes come as plain numbers, which are copied faster than records."""
    grown = []
    for tree in trees:
        draws, state = bags.draws(tree), bags.random_state(tree, purpose=1)
        for grow in growers:
            nodes, members = grow(draws, LEAST_TO_SPLIT, state)
            grown.append((nodes.view(np.int32), members, draws.take(members)))
    return tuple(map(np.concatenate, zip(*grown, strict=True)))

"""Grows random forests that remember which samples lie in each leaf, and ranks their predictors."""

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
from .tree_kernels import grow_tree, link_trees, permutation_losses

LEAST_TO_SPLIT = 6
"""R's `nodesize` of 5: a node with that many samples or fewer is a leaf."""

_VALUES_PER_PIECE = 3_000_000
_MOST_SHUFFLED = 3000
_PEAK_BYTES_PER_SAMPLE_AND_TREE = 20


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
) -> tuple[Forests, np.ndarray]:
    """The forests for `targets`, (targets, samples), and importance by node purity.

    That is each predictor's fall in the sum of squares per tree, (targets, predictors).
    A split tries `tries` predictors; by default a third of them.
    """
    require_room(targets.shape[1], trees * len(targets))
    ascending = np.argsort(design.features, axis=1, kind="stable").astype(np.uint32)
    tries = tries or max(1, design.predictors // 3)
    work = partial(_grow, design, ascending, np.ascontiguousarray(targets, float), bags, tries)
    pieces = map_pieces(work, _batches(design, trees), progress, executor)
    nodes, members, draws, purity = map(np.concatenate, zip(*pieces, strict=True))
    return Forests.linked(nodes, members, draws, trees, len(targets)), purity.mean(axis=0)


def permutation_importance(
    forests: Forests,
    design: Design,
    targets: np.ndarray,
    bags: Bags,
    trees: int,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> np.ndarray:
    """Breiman's rise in out-of-bag MSE, for the first `trees`: (trees, targets, predictors)."""
    rows, targets = np.ascontiguousarray(design.features.T), np.ascontiguousarray(targets, float)
    work = partial(_shuffle, forests, design, rows, targets, bags)
    batches = _batches(design, min(trees, len(forests.roots)))
    return np.concatenate(list(map_pieces(work, batches, progress, executor)))


def _batches(design: Design, trees: int) -> list[range]:
    size = min(max(1, _VALUES_PER_PIECE // design.features.size), 25)
    return [range(trees)[piece] for piece in slices(trees, size)]


def _random_state(bags: Bags, tree: int, purpose: int) -> np.ndarray:
    return np.random.SeedSequence([bags.seed, tree, purpose]).generate_state(1, np.uint64)


def _grow(
    design: Design, ascending: np.ndarray, targets: np.ndarray, bags: Bags, tries: int, trees: range
) -> tuple[np.ndarray, ...]:
    first_columns = np.searchsorted(design.predictor_of_column, np.arange(design.predictors + 1))
    purity = np.zeros((len(trees), len(targets), design.predictors))
    grown = []
    for tree, gains in zip(trees, purity, strict=True):
        draws, state = bags.draws(tree), _random_state(bags, tree, 1)
        for target, gain in zip(targets, gains, strict=True):
            nodes, members = grow_tree(
                design.features,
                ascending,
                first_columns,
                target,
                draws,
                tries,
                LEAST_TO_SPLIT,
                state,
                gain,
            )
            grown.append((nodes, members, draws[members]))
    return *map(np.concatenate, zip(*grown, strict=True)), purity


def _shuffle(
    forests: Forests,
    design: Design,
    rows: np.ndarray,
    targets: np.ndarray,
    bags: Bags,
    trees: range,
) -> np.ndarray:
    losses = np.zeros((len(trees), len(targets), design.predictors))
    for tree, tree_losses in zip(trees, losses, strict=True):
        unseen, state = np.flatnonzero(bags.draws(tree) == 0), _random_state(bags, tree, 2)
        if len(unseen) > _MOST_SHUFFLED:
            unseen = np.random.default_rng(state).choice(unseen, _MOST_SHUFFLED, replace=False)
        for root, target, loss in zip(forests.roots[tree], targets, tree_losses, strict=True):
            permutation_losses(
                forests.nodes,
                root,
                forests.members,
                forests.draws,
                rows,
                design.predictor_of_column,
                target,
                unseen,
                state,
                loss,
            )
    return losses

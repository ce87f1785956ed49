"""How much each predictor matters to a forest: by permutation, and by node purity.

`targets` is (targets, samples). Each is scored on its own forest, or all on the only one.
"""

from concurrent.futures import Executor
from functools import partial

import numpy as np

from ..kernels import kernel
from ..parallel import map_pieces
from ..progress import SILENT, Progress
from .bags import Bags
from .growing import Design, Forests, tree_batches
from .tree_kernels import draw_below

_MOST_SHUFFLED = 3000


def purity_importance(forests: Forests, design: Design, targets: np.ndarray) -> np.ndarray:
    """The fall in the sum of squares at a predictor's splits, per tree: (targets, predictors)."""
    gains = np.zeros((len(targets), len(design.features)))
    trees = forests.nodes, forests.members, forests.draws
    for roots, target, gain in zip(_roots(forests, targets).T, targets, gains, strict=True):
        _add_gains(*trees, roots.copy(), target - target.mean(dtype=float), gain)
    return np.array([np.bincount(design.predictor_of_column, g) for g in gains]) / len(roots)


def permutation_importance(
    forests: Forests,
    design: Design,
    targets: np.ndarray,
    bags: Bags,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> np.ndarray:
    """Breiman's rise in out-of-bag MSE: (trees, targets, predictors)."""
    rows, targets = np.ascontiguousarray(design.features.T), np.ascontiguousarray(targets, float)
    work = partial(_shuffle, forests, design, rows, targets, bags)
    batches = tree_batches(design.features, len(forests.roots))
    return np.concatenate(list(map_pieces(work, batches, progress, executor)))


def _roots(forests: Forests, targets: np.ndarray) -> np.ndarray:
    return np.broadcast_to(forests.roots, (len(forests.roots), len(targets)))


def _shuffle(
    forests: Forests,
    design: Design,
    rows: np.ndarray,
    targets: np.ndarray,
    bags: Bags,
    trees: range,
) -> np.ndarray:
    losses = np.zeros((len(trees), len(targets), design.predictors))
    known = forests.members, forests.draws, rows, design.predictor_of_column
    for tree, tree_losses in zip(trees, losses, strict=True):
        unseen, state = np.flatnonzero(bags.draws(tree) == 0), bags.random_state(tree, purpose=2)
        if len(unseen) > _MOST_SHUFFLED:
            unseen = np.random.default_rng(state).choice(unseen, _MOST_SHUFFLED, replace=False)
        roots = _roots(forests, targets)[tree]
        for root, target, loss in zip(roots, targets, tree_losses, strict=True):
            _add_losses(forests.nodes, root, *known, target, unseen, state, loss)
    return losses


@kernel(error_model="numpy")
def _add_gains(
    nodes: np.ndarray,
    members: np.ndarray,
    draws: np.ndarray,
    roots: np.ndarray,
    target: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Children follow their parents, so going backwards sums each node from its children."""
    weights, sums = np.empty(2 * len(target)), np.empty(2 * len(target))
    for root in roots:
        count, made = 0, 1
        while count < made:
            made += 2 * (nodes[root + count].column >= 0)
            count += 1
        for index in range(count - 1, -1, -1):
            node, weight, total = nodes[root + index], 0.0, 0.0
            if node.column < 0:
                for place in range(node.link, node.link - node.column):
                    weight += draws[place]
                    total += draws[place] * target[members[place]]
            else:
                for child in range(node.link - root, node.link - root + 2):
                    weight, total = weight + weights[child], total + sums[child]
                    gains[node.column] += sums[child] ** 2 / weights[child]
                gains[node.column] -= total**2 / weight
            weights[index], sums[index] = weight, total


@kernel(error_model="numpy")
def _add_losses(
    nodes: np.ndarray,
    root: int,
    members: np.ndarray,
    draws: np.ndarray,
    rows: np.ndarray,
    predictor_of_column: np.ndarray,
    target: np.ndarray,
    unseen: np.ndarray,
    state: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Add the rise in a tree's mean squared error on `unseen` when each predictor is shuffled.

    Only the predictors on a sample's path can change its leaf, so only those are tried, each from
    the first node that asks about it. All walks advance a level at a time and without branches, so
    that the processor overlaps them.
    """
    one, count, predictors = np.uint64(1), len(unseen), len(losses)
    # A walk is a node and a place in `unseen`; a fork also has its predictor and a donor of that.
    plain, forks = np.empty((count, 2), np.uint32), np.empty((count * predictors + 1, 4), np.uint32)
    is_tried = np.zeros((count, predictors), np.uint8)
    for index in range(count):
        plain[index, 0], plain[index, 1] = root, index
    errors, active, forked = np.empty(count), np.uint64(count), np.uint64(0)
    ended = np.empty((count + len(forks), 3), np.uint32)
    done = np.uint64(0)
    while active:
        going = np.uint64(0)
        for walk in range(active):
            at, index = plain[walk, 0], plain[walk, 1]
            node = nodes[at]
            is_split, column = np.uint64(node.column >= 0), np.uint64(max(node.column, 0))
            predictor = np.uint64(predictor_of_column[column])
            forks[forked, 0], forks[forked, 1], forks[forked, 2] = at, index, predictor
            forked += is_split & (one - is_tried[index, predictor])
            is_tried[index, predictor] |= np.uint8(is_split)
            ended[done, 0], ended[done, 1] = at, index
            done += one - is_split
            plain[going, 0] = node.link + (rows[np.uint64(unseen[index]), column] > node.value)
            plain[going, 1] = index
            going += is_split
        active = going

    for walk in range(forked):
        forks[walk, 3] = unseen[draw_below(state, count)]
    while forked:
        going = np.uint64(0)
        for walk in range(forked):
            at, index, tried, donor = forks[walk, 0], forks[walk, 1], forks[walk, 2], forks[walk, 3]
            node = nodes[at]
            is_split, column = np.uint64(node.column >= 0), np.uint64(max(node.column, 0))
            ended[done, 0], ended[done, 1], ended[done, 2] = at, index, tried
            done += one - is_split
            own = np.uint32(unseen[index])
            sample = own ^ ((own ^ donor) * np.uint32(predictor_of_column[column] == tried))
            forks[going, 0] = node.link + (rows[sample, column] > node.value)
            forks[going, 1], forks[going, 2], forks[going, 3] = index, tried, donor
            going += is_split
        forked = going

    means = _leaf_means(nodes, root, members, draws, target)
    for walk in range(done):
        index = ended[walk, 1]
        error = (means[ended[walk, 0] - root] - target[unseen[index]]) ** 2
        if walk < np.uint64(count):
            errors[index] = error
        else:
            losses[ended[walk, 2]] += (error - errors[index]) / count


@kernel
def _leaf_means(
    nodes: np.ndarray, root: int, members: np.ndarray, draws: np.ndarray, target: np.ndarray
) -> np.ndarray:
    """The mean target in each leaf of one tree. Nodes are counted from the root."""
    means, node, made = np.empty(2 * len(target)), root, root + 1
    while node < made:
        total = 0.0
        for place in range(nodes[node].link, nodes[node].link - nodes[node].column):
            total += draws[place] * target[members[place]]
        means[node - root] = total * nodes[node].value
        made += 2 * (nodes[node].column >= 0)
        node += 1
    return means

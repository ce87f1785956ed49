"""scikit-learn's fitted trees in Shelf Sea's layout, so that both can predict from the same."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..algorithms.forest.growing import Forests
from ..algorithms.forest.tree_kernels import NODE


def from_scikit_learn(forests: Sequence[Any], rows: np.ndarray) -> Forests:
    """From a forest for each target, all fitted on `rows`, (samples, predictors)."""
    pairs = [zip(f.estimators_, f.estimators_samples_, strict=True) for f in forests]
    trees = [_tree(tree, bag, rows) for row in zip(*pairs, strict=True) for tree, bag in row]
    nodes, members, draws = map(np.concatenate, zip(*trees, strict=True))
    return Forests.linked(nodes, members, draws, len(trees) // len(forests), len(forests))


def _tree(estimator: Any, bag: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, ...]:
    tree, levels = estimator.tree_, [np.array([0])]
    children = np.column_stack([tree.children_left, tree.children_right])
    while levels[-1].size:
        below = children[levels[-1]].ravel()
        levels.append(below[below >= 0])
    order = np.concatenate(levels)
    samples, draws = np.unique(bag, return_counts=True)
    leaves = np.argsort(order)[estimator.apply(rows[samples])]
    nodes = np.zeros(len(order), NODE)
    sizes = np.bincount(leaves, minlength=len(order))
    nodes["column"] = np.where(children[order, 0] < 0, -sizes, tree.feature[order])
    # Rounded down, so that every float32 value falls on the same side as of the float64 limit.
    limits = tree.threshold[order].astype(np.float32)
    nodes["value"] = np.where(limits > tree.threshold[order], np.nextafter(limits, -np.inf), limits)
    by_leaf = np.argsort(leaves, kind="stable")
    return nodes, samples[by_leaf].astype(np.uint32), draws[by_leaf].astype(np.uint16)

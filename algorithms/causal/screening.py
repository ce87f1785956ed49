"""The early tests of PCMCI+, which rule out most links, made in batches.

These are the choice of each variable's lagged parents, and the first test of each link given those
parents. Within a round, none of them depends on another's result. So they can be made together,
for all variables and many samples, and give what tigramite finds by making them one by one.
"""

from dataclasses import dataclass

import numpy as np

from .batch import NO_ROW, BatchedTests


@dataclass(frozen=True, eq=False)
class Screening:
    """Arrays are [sample, source, target, lag], and hold a lag-0 pair in both orders."""

    parents: np.ndarray
    """[sample, target, rank]: the rows of the lagged parents, strongest first, then `NO_ROW`."""
    is_tested: np.ndarray
    """Whether a link was tested given the parents: it is allowed, and a parent or at lag 0."""
    strength: np.ndarray
    p_value: np.ndarray


def screen(tests: BatchedTests, allowed: np.ndarray) -> Screening:
    """`allowed` is [source, target, lag]."""
    variables = len(allowed)
    parents, strength, p_value = _lagged_parents(tests, allowed)
    is_tested = np.zeros(strength.shape, bool)
    is_tested[..., 0] = np.triu(allowed[:, :, 0] | allowed[:, :, 0].T)
    samples, targets, ranks = np.nonzero(parents != NO_ROW)
    lags, sources = np.divmod(parents[samples, targets, ranks], variables)
    is_tested[samples, sources, targets, lags] = True

    samples, sources, targets, lags = links = np.nonzero(is_tested)
    source_rows = lags * variables + sources
    of_source = parents[samples, sources]
    of_source = np.where(of_source == NO_ROW, NO_ROW, of_source + variables * lags[:, None])
    conditions = _distinct(np.hstack([parents[samples, targets], of_source]), source_rows)
    strength[links], p_value[links] = tests.run(samples, source_rows, targets, conditions)
    for values in (is_tested, strength, p_value):
        at_once = values[..., 0]
        at_once += at_once.swapaxes(1, 2).copy()
    return Screening(parents, is_tested, strength, p_value)


def _lagged_parents(
    tests: BatchedTests, allowed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """PC1 of Runge et al. (2019): the parents, and each candidate's least significant test.

    In round k, a candidate is tested given the k strongest of the others that are left.
    """
    count, variables, max_lag = len(tests.tests), len(allowed), allowed.shape[2] - 1
    rows = (np.arange(variables)[:, None] + variables * np.arange(1, max_lag + 1)).ravel()
    is_candidate = allowed[:, :, 1:].swapaxes(0, 1).reshape(variables, len(rows))
    # These are [sample, target, candidate]. A candidate that is out has a weakest strength of -1.
    weakest = np.tile(np.where(is_candidate, np.inf, -1), (count, 1, 1))
    strength, p_value = np.zeros(weakest.shape), np.full(weakest.shape, -1.0)

    for size in range(len(rows) + 1):
        left = (weakest >= 0).sum(axis=2, keepdims=True)
        ranked = np.argsort(-weakest, axis=2, kind="stable")[:, :, : left.max()]
        is_left = np.arange(ranked.shape[2]) < left
        samples, targets, ranks = np.nonzero(is_left & (left > size))
        if not len(samples):
            break
        tested = samples, targets, ranked[samples, targets, ranks]
        others = np.arange(size) + (np.arange(size) >= ranks[:, None])
        conditions = rows[ranked[samples[:, None], targets[:, None], others]]
        found, chance = tests.run(samples, rows[tested[2]], targets, conditions)
        is_weaker = (chance > p_value[tested]) | (size == 0)
        strength[tested] = np.where(is_weaker, found, strength[tested])
        p_value[tested] = np.where(is_weaker, chance, p_value[tested])
        is_kept = chance <= tests.alpha
        weakest[tested] = np.where(is_kept, np.minimum(weakest[tested], np.abs(found)), -1)

    by_link = np.zeros((2, count, variables, variables, max_lag + 1))
    shape = 2, count, variables, variables, max_lag
    by_link[..., 1:] = np.reshape([strength, p_value], shape).swapaxes(2, 3)
    return np.where(is_left, rows[ranked], NO_ROW), by_link[0], by_link[1]


def _distinct(conditions: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each test's conditions once, without its own source, and with no needless padding."""
    conditions = np.sort(conditions, axis=1)
    is_needless = conditions == sources[:, None]
    is_needless[:, 1:] |= conditions[:, 1:] == conditions[:, :-1]
    conditions = np.sort(np.where(is_needless, NO_ROW, conditions), axis=1)
    return conditions[:, (conditions != NO_ROW).any(axis=0)]

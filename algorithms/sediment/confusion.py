"""Confusion matrices and their statistics."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..partitions import adjusted_rand_index


@dataclass(frozen=True, eq=False)
class Confusion:
    """`counts` is square: a row per observed (reference) class, a column per predicted class.

    Shares run from 0 to 1. A statistic that the counts leave undefined is NaN.

    >>> scores = Confusion.of([1, 1, 2, 2], [1, 2, 2, 2], codes=[1, 2])
    >>> scores.agreement, scores.kappa, scores.class_errors.tolist()
    (0.75, 0.5, [0.5, 0.0])
    """

    counts: np.ndarray

    @classmethod
    def of(cls, observed: ArrayLike, predicted: ArrayLike, codes: Sequence[int]) -> "Confusion":
        """Count pairs of class codes, in the order of `codes`. Any other code is skipped."""
        size = len(codes)
        rows, columns = (_positions(np.ravel(side), codes) for side in (observed, predicted))
        counts = np.bincount(rows * (size + 1) + columns, minlength=(size + 1) ** 2)
        return cls(counts.reshape(size + 1, size + 1)[:size, :size])

    @property
    def total(self) -> float:
        return self.counts.sum().item()

    @property
    def agreement(self) -> float:
        """Also called overall accuracy."""
        return float(np.trace(self._shares))

    @property
    def chance_agreement(self) -> float:
        """What two unrelated maps with these class totals would reach."""
        return float(self._shares.sum(axis=1) @ self._shares.sum(axis=0))

    @property
    def commonest_class_agreement(self) -> float:
        """The score of always guessing the class that is observed most."""
        return float(self._shares.sum(axis=1).max())

    @property
    def class_errors(self) -> np.ndarray:
        """The share of each observed class that was predicted as another: errors of omission."""
        return 1 - _divide(self.counts.diagonal(), self.counts.sum(axis=1))

    @property
    def balanced_error(self) -> float:
        """The mean class error, over the classes that were observed."""
        errors = self.class_errors
        return float(_divide(np.nansum(errors), np.isfinite(errors).sum()))

    @property
    def quantity_disagreement(self) -> float:
        """The part of the disagreement that unequal class totals force."""
        return float(np.abs(self._shares.sum(axis=1) - self._shares.sum(axis=0)).sum() / 2)

    @property
    def allocation_disagreement(self) -> float:
        """The rest of the disagreement: the right amounts in the wrong places."""
        fewer = np.minimum(self.counts.sum(axis=0), self.counts.sum(axis=1))
        return float(_divide(fewer.sum() - np.trace(self.counts), self.total))

    @property
    def kappa(self) -> float:
        """Cohen's kappa; NaN if both sides hold one and the same class throughout."""
        return float(_divide(self.agreement - self.chance_agreement, 1 - self.chance_agreement))

    @property
    def kappa_standard_error(self) -> float:
        """For large samples of independent pairs, by the delta method."""
        shares = self._shares
        margins = np.add.outer(shares.sum(axis=0), shares.sum(axis=1))
        influence = np.eye(len(shares)) - (1 - self.kappa) * margins
        variance = (shares * (influence - (shares * influence).sum()) ** 2).sum()
        return float(_divide(np.sqrt(_divide(variance, self.total)), 1 - self.chance_agreement))

    @property
    def adjusted_rand(self) -> float:
        """It does not depend on which class is set against which."""
        return adjusted_rand_index(self.counts)

    @property
    def _shares(self) -> np.ndarray:
        return _divide(self.counts, self.total)


def _divide(top: ArrayLike, bottom: ArrayLike) -> np.ndarray:
    return np.divide(top, np.where(np.equal(bottom, 0), np.nan, bottom))


def _positions(values: np.ndarray, codes: Sequence[int]) -> np.ndarray:
    """The place of each value among `codes`, or `len(codes)` if it is not one of them."""
    order = np.argsort(codes)
    ascending = np.asarray(codes)[order]
    nearest = np.searchsorted(ascending[:-1], values)
    return np.where(ascending[nearest] == values, order[nearest], len(codes))

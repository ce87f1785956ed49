"""Patches of one class, and the merging of those below a minimum mapping unit."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from ..grids.spacing import Spacing
from ..parallel import slices
from ..partitions import connected_parts
from ..progress import Progress

NO_CLASS = 0

_CELLS_PER_STRIP = 1 << 20
# So that a patch of exactly the minimum area is not lost to rounding.
_JUST_UNDER = 1 - 1e-9


@dataclass(frozen=True, eq=False)
class Patches:
    """Cells of one class that share a side. `image` numbers them from 0.

    `classes` has the class of each patch. Nodata forms patches too, of `NO_CLASS`.
    """

    image: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, classes: np.ndarray) -> "Patches":
        """Runs of cells in a row are joined to those below, for all classes in one pass."""
        starts_run = np.ones(classes.shape, bool)
        starts_run[:, 1:] = classes[:, 1:] != classes[:, :-1]
        runs = starts_run.cumsum(dtype=np.int32).reshape(classes.shape)
        runs -= 1
        is_link = (classes[1:] == classes[:-1]) & (starts_run[1:] | starts_run[:-1])
        patch_of_run, found = _joined(classes[starts_run], runs[1:][is_link], runs[:-1][is_link])
        return cls(patch_of_run[runs], found)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """Over each patch. `values` is an image, or a column with a value for each row."""
        values, totals = np.broadcast_to(values, self.image.shape), np.zeros(len(self.classes))
        for rows in strips(self.image):
            totals += np.bincount(self.image[rows].ravel(), values[rows].ravel(), len(totals))
        return totals


def strips(image: np.ndarray) -> list[slice]:
    """Of rows, so that temporary arrays stay small."""
    return slices(len(image), max(1, _CELLS_PER_STRIP // image.shape[1]))


def without_specks(
    patches: Patches, spacing: Spacing, least_km2: float, progress: Progress
) -> Patches:
    """Each smaller patch takes the class with which it shares the longest border.

    The smallest go first, so that specks which together are large enough can stay. A patch that
    touches only nodata is kept.
    """
    classes, areas = patches.classes, patches.sums(spacing.area_km2[:, None])
    borders = _borders(patches, spacing)
    merged_into = np.arange(len(classes), dtype=np.int32)
    # Ties are broken at random. In raster order, a chain of equal patches would merge one a round.
    generator = np.random.default_rng(0)
    while True:
        progress.check()
        own, other, lengths = borders.row, borders.col, borders.data
        rank = np.empty(len(areas), np.int32)
        rank[np.lexsort((generator.random(len(areas)), areas))] = np.arange(len(areas))
        is_due = areas < least_km2 * _JUST_UNDER
        is_due[own[rank[other] < rank[own]]] = False
        if not (is_offer := is_due[own]).any():
            return Patches(merged_into[patches.image], classes)
        offers = coo_array((lengths[is_offer], (own[is_offer], classes[other[is_offer]])))
        offers.sum_duplicates()
        best_first = np.lexsort((-offers.data, offers.row))
        specks, first = np.unique(offers.row[best_first], return_index=True)
        classes = classes.copy()
        classes[specks] = offers.col[best_first[first]]

        is_inner = classes[own] == classes[other]
        group, classes = _joined(classes, own[is_inner], other[is_inner])
        areas, merged_into = np.bincount(group, areas), group[merged_into]
        borders = _summed(lengths[~is_inner], group[own[~is_inner]], group[other[~is_inner]], areas)


def _joined(
    classes: np.ndarray, first: np.ndarray, second: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The group of each part once these pairs are joined, and the class of each group."""
    group = connected_parts(len(classes), first, second)
    of_group = np.empty(group.max() + 1, classes.dtype)
    of_group[group] = classes
    return group, of_group


def _borders(patches: Patches, spacing: Spacing) -> coo_array:
    """The length in metres between each two patches that have a class, both ways round."""
    image, has_class, found = patches.image, patches.classes != NO_CLASS, []
    for one, other, side_m in (
        (image[:, 1:], image[:, :-1], spacing.height_m),
        (image[1:], image[:-1], spacing.width_m),
    ):
        rows, columns = np.nonzero(one != other)
        first, second = one[rows, columns], other[rows, columns]
        is_kept = has_class[first] & has_class[second]
        lengths, first, second = side_m[rows[is_kept]], first[is_kept], second[is_kept]
        found += [(lengths, first, second), (lengths, second, first)]
    lengths, first, second = map(np.concatenate, zip(*found, strict=True))
    return _summed(lengths, first, second, patches.classes)


def _summed(
    lengths: np.ndarray, first: np.ndarray, second: np.ndarray, patches: np.ndarray
) -> coo_array:
    return coo_array((lengths, (first, second)), (len(patches), len(patches))).tocsr().tocoo()

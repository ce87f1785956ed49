"""Compares two class maps, cell by cell."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from ..grids.blocks import Band, Block, blocks
from ..grids.overlap import no_overlap
from ..legend import MapClass, are_codes, distinct_colour
from ..partitions import best_pairs
from ..progress import SILENT, Progress
from ..sediment.confusion import Confusion
from ..translation import tr
from .class_matching import Match, Pairs, Side, chosen_match, matched_classes

MOST_CLASSES = 250
_MUCH_BETTER = 0.2
AGREE, DISAGREE, NOT_COMPARED = 1, 0, 255
AGREEMENT_CLASSES = (
    MapClass(AGREE, tr("The maps agree"), "#a6cee3"),
    MapClass(DISAGREE, tr("The maps differ"), "#d55e00"),
)


@dataclass(frozen=True, eq=False)
class MapComparison:
    """`classes` are numbered from 1, in the order of the confusion matrix, whose rows are the
    reference. `numbers` gives that number for each code of the reference, and of the map.
    """

    reference: Band
    mapped: Band
    classes: list[MapClass]
    numbers: tuple[dict[int, int], dict[int, int]]
    confusion: Confusion
    is_by_overlap: bool = False

    def table(self) -> pd.DataFrame:
        """A row for each class of the reference, and a column for each class of the map."""
        labels = [entry.label for entry in self.classes]
        table = pd.DataFrame(self.confusion.counts, columns=labels)
        table.insert(0, "reference", labels)
        return table.assign(
            total=self.confusion.counts.sum(axis=1), class_error=self.confusion.class_errors
        )

    def images(self, progress: Progress = SILENT) -> Iterator[tuple[Block, np.ndarray]]:
        """Each block as (3, rows, columns): the two maps' class numbers, and their agreement."""
        for block, _ in progress.each(blocks(self.reference.frame)):
            values = self.reference.read(block), self.mapped.read(block)
            is_shared = np.logical_and(
                *(
                    np.isin(side, list(known))
                    for side, known in zip(values, self.numbers, strict=True)
                )
            )
            images = np.full((3, *is_shared.shape), NOT_COMPARED, np.uint8)
            for image, side, numbers in zip(images, values, self.numbers, strict=False):
                places, codes = pd.factorize(side[is_shared])
                image[is_shared] = np.array([numbers[int(c)] for c in codes], np.uint8)[places]
            images[2][is_shared] = (images[0] == images[1])[is_shared]
            yield block, images


def compare_maps(
    reference: Side, mapped: Side, match: Match = Match.AUTOMATIC, progress: Progress = SILENT
) -> MapComparison:
    """The two bands share one frame. Only cells that have a class in both are counted."""
    pairs = _count_pairs(reference.band, mapped.band, progress)
    match = chosen_match((reference, mapped), match)
    sides, pairs, keys, order = matched_classes((reference, mapped), pairs, match, progress)
    if len(order) > MOST_CLASSES:
        raise _not_classes(mapped.band.name)
    first, second = ({code: order.index(key) + 1 for code, key in k.items()} for k in keys)

    counts = np.zeros((len(order), len(order)), np.int64)
    for (row, column), count in pairs.items():
        counts[first[row] - 1, second[column] - 1] += count
    classes = _classes(sides, (first, second), len(order))
    if match is Match.AUTOMATIC and not all(side.named for side in sides):
        _warn_of_unrelated_codes(counts, progress)
    for side, totals in zip(sides, (counts.sum(axis=1), counts.sum(axis=0)), strict=True):
        if absent := [c.label for c, total in zip(classes, totals, strict=True) if total == 0]:
            progress.inform(
                tr(
                    "Where the maps overlap, {name} has no cell of: {classes}.",
                    name=side.band.name,
                    classes=listing(absent),
                )
            )
    bands, is_by_overlap = (reference.band, mapped.band), match is Match.OVERLAP
    return MapComparison(*bands, classes, (first, second), Confusion(counts), is_by_overlap)


def _warn_of_unrelated_codes(counts: np.ndarray, progress: Progress) -> None:
    best = sum(counts[pair] for pair in best_pairs(counts)) / counts.sum()
    if best > np.trace(counts) / counts.sum() + _MUCH_BETTER:
        progress.warn(
            tr(
                "Matched by best overlap, the maps would agree in {share:.0%} of the cells. If "
                "their codes are only the numbers of regions, choose that in MATCH.",
                share=best,
            )
        )


def _count_pairs(reference: Band, mapped: Band, progress: Progress) -> Pairs:
    pairs: Pairs = Counter()
    seen: tuple[set[int], set[int]] = set(), set()
    alone = 0
    for block, _ in progress.each(blocks(reference.frame)):
        values = reference.read(block), mapped.read(block)
        is_shared = ~np.isnan(values[0] + values[1])
        alone += int(np.count_nonzero(np.isnan(values[0]) != np.isnan(values[1])))
        (rows, row_codes), (columns, column_codes) = (pd.factorize(v[is_shared]) for v in values)
        for band, codes, known in zip(
            (reference, mapped), (row_codes, column_codes), seen, strict=True
        ):
            known.update(codes[: MOST_CLASSES + 1].tolist())
            if len(known) > MOST_CLASSES or not are_codes(codes):
                raise _not_classes(band.name)
        counts = np.bincount(rows * len(column_codes) + columns)
        for place in np.flatnonzero(counts):
            row, column = divmod(place, len(column_codes))
            pairs[int(row_codes[row]), int(column_codes[column])] += int(counts[place])
    if not pairs:
        raise no_overlap(reference.name, mapped.name)
    if alone:
        progress.warn(tr("{count} cells have a class in only one of the maps.", count=alone))
    return pairs


def _classes(
    sides: Sequence[Side], numbers: Sequence[Mapping[int, int]], count: int
) -> list[MapClass]:
    """The compared classes, named and coloured as in the reference, or else as in the map."""
    codes = {number: code for side in reversed(numbers) for code, number in side.items()}
    classes, taken = [], {"reference", "total", "class_error", "geometry", "fid"}
    for number in range(1, count + 1):
        entries = [
            side.named[code]
            for side, of_side in zip(sides, numbers, strict=True)
            for code, own in of_side.items()
            if own == number and code in side.named
        ]
        label, colour = f"class_{codes[number]}", distinct_colour(number - 1)
        if entries:
            _, label, colour = entries[0]
        if label.casefold() in taken:  # Labels become field names.
            label = f"{label} ({codes[number]})"
        taken.add(label.casefold())
        classes.append(MapClass(number, label, colour))
    return classes


def _not_classes(name: str) -> InputError:
    return InputError(
        tr(
            "{name} is not a map of classes: it must hold whole numbers of up to seven digits, "
            "and the two maps at most {most} classes. Classify it first.",
            name=name,
            most=MOST_CLASSES,
        )
    )

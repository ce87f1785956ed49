"""Decides which class of one map is which class of another."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from ..errors import InputError, listing
from ..grids.blocks import Band
from ..grids.overlap import no_overlap
from ..legend import MapClass, distinct_colour, split_label
from ..partitions import best_pairs
from ..progress import Progress
from ..sediment.schemes import FOLK, SIMPLIFIED_FOLK
from ..translation import tr
from .emodnet import CodedMap, common_classes, in_our_words

Pairs = Counter[tuple[int, int]]
"""The number of cells with each code of the reference and of the map."""

_NUMBERED = re.compile(r"area \d+")


class Match(Enum):
    AUTOMATIC = auto()
    CODES = auto()
    NAMES = auto()
    EMODNET = auto()
    OVERLAP = auto()


@dataclass(frozen=True)
class Side:
    """One of the two maps. `legend` may be empty."""

    band: Band
    legend: Sequence[MapClass] = ()
    has_codes: bool = True
    """False for polygons with names, whose codes were made up."""

    @property
    def named(self) -> dict[int, MapClass]:
        return {c.code: c for c in self.legend if c.is_named}


def chosen_match(sides: Sequence[Side], match: Match) -> Match:
    """Polygons without codes are matched by overlap, unless the other map shares their names."""
    uncoded = [side.band.name for side in sides if not side.has_codes]
    if uncoded and match is Match.CODES:
        raise InputError(
            tr(
                "{name} has no codes. Choose a field of whole numbers, or match classes by name or "
                "by overlap.",
                name=uncoded[0],
            )
        )
    if not uncoded or match is not Match.AUTOMATIC:
        return match
    first, second = (
        {_name_key(c.label) for c in side.named.values() if not _NUMBERED.fullmatch(c.label)}
        for side in sides
    )
    return Match.NAMES if first & second else Match.OVERLAP


def matched_classes(
    sides: Sequence[Side], pairs: Pairs, match: Match, progress: Progress
) -> tuple[Sequence[Side], Pairs, list[dict[int, str]], list[str]]:
    """The sides and the pairs to compare, a key for each code of each side, and the keys in order.

    Two codes are one class if they have the same key.
    """
    if match is Match.OVERLAP:
        progress.inform(tr("Classes are matched one to one, so that they overlap most."))
        return _by_overlap(sides, pairs)
    translated = None
    if match in (Match.AUTOMATIC, Match.EMODNET):
        translated = _in_common_scheme(sides, pairs, match is Match.EMODNET, progress)
    if translated:
        (sides, pairs), match = translated, Match.NAMES
    present = _codes_present(pairs)
    by_name = match is Match.NAMES or (match is Match.AUTOMATIC and _names_decide(sides, present))
    progress.inform(
        tr("Classes are matched by name.") if by_name else tr("Classes are matched by code.")
    )
    keys = [_keys(side, codes, by_name) for side, codes in zip(sides, present, strict=True)]
    order = list(dict.fromkeys([*keys[0].values(), *keys[1].values()]))
    if not by_name:
        order.sort(key=int)
    elif translated:
        in_scheme = [_name_key(entry.label) for entry in sides[0].legend]
        order.sort(key=in_scheme.index)
    return sides, pairs, keys, order


def _by_overlap(
    sides: Sequence[Side], pairs: Pairs
) -> tuple[Sequence[Side], Pairs, list[dict[int, str]], list[str]]:
    """A pair is named after both its classes. A class that is left over stands alone."""
    rows, columns = _codes_present(pairs)
    counts = np.array([[pairs[row, column] for column in columns] for row in rows])
    partner = {rows[row]: columns[column] for row, column in best_pairs(counts)}
    matches: list[tuple[int | None, int | None]] = [(row, partner.get(row)) for row in rows]
    matches += [(None, column) for column in columns if column not in partner.values()]
    names = [{entry.code: entry.label for entry in side.legend} for side in sides]
    legends: tuple[list[MapClass], ...] = [], []
    keys: list[dict[int, str]] = [{}, {}]
    for index, codes in enumerate(matches):
        label = " = ".join(
            "–" if code is None else of_side.get(code) or f"class_{code}"
            for code, of_side in zip(codes, names, strict=True)
        )
        label = label if any(map(str.isalpha, label)) else f"class {label}"
        for code, legend, of_side in zip(codes, legends, keys, strict=True):
            if code is not None:
                legend.append(MapClass(code, label, distinct_colour(index)))
                of_side[code] = str(index)
    renamed = [replace(side, legend=legend) for side, legend in zip(sides, legends, strict=True)]
    return renamed, pairs, keys, list(map(str, range(len(matches))))


def _codes_present(pairs: Pairs) -> list[list[int]]:
    return [sorted({pair[index] for pair in pairs}) for index in (0, 1)]


def _in_common_scheme(
    sides: Sequence[Side], pairs: Pairs, is_asked_for: bool, progress: Progress
) -> tuple[list[Side], Pairs] | None:
    """Both in one scheme, less their "no data" cells, if they need to be translated.

    They do if one has EMODnet's codes. So do the two Folk schemes that share their names.
    """
    maps = [
        CodedMap(
            side.band.name,
            frozenset(codes),
            {code: entry.label for code, entry in side.named.items()},
            side.band.attributes.names,
        )
        for side, codes in zip(sides, _codes_present(pairs), strict=True)
    ]
    own = [each.own_scheme for each in maps]
    are_both_folk = FOLK in own and SIMPLIFIED_FOLK in own and not is_asked_for
    if are_both_folk:
        classes = [scheme.merged_into(SIMPLIFIED_FOLK) for scheme in own if scheme]
    elif not (classes := common_classes(maps, is_asked_for) or []):
        return None
    kept = Counter(
        {(r, c): n for (r, c), n in pairs.items() if r in classes[0] and c in classes[1]}
    )
    if not kept:
        raise no_overlap(maps[0].name, maps[1].name)
    progress.inform(
        tr("Folk's 15 classes are merged into simplified Folk.")
        if are_both_folk
        else tr(
            "EMODnet's codes are read as 11 mud, 12 sandy mud, 13 muddy sand, 2 sand, 3 coarse, "
            "4 mixed and 5 rock. {count} cells have a code for no data, and are left out.",
            count=pairs.total() - kept.total(),
        )
    )
    legends = (
        [
            MapClass(code, entry.label, entry.colour)
            for code, entry in sorted(of_side.items(), key=lambda item: item[1].code)
        ]
        for of_side in classes
    )
    return [Side(side.band, legend) for side, legend in zip(sides, legends, strict=True)], kept


def _name_key(label: str) -> str:
    """Without its symbol or number, case and spacing, and with EMODnet's wording as ours.

    >>> _name_key("CS: Coarse sediment") == _name_key("3. coarse  Substrate")
    True
    """
    return in_our_words(" ".join(split_label(label)[1].casefold().split()))


def _names_decide(sides: Sequence[Side], present: Sequence[list[int]]) -> bool:
    """Names that do not correspond may belong to different schemes, so the user must say."""
    names = [side.named for side in sides]
    if any(set(codes) - set(named) for codes, named in zip(present, names, strict=True)):
        return False
    known = [{_name_key(entry.label) for entry in named.values()} for named in names]
    used = [set(_keys(s, codes, True).values()) for s, codes in zip(sides, present, strict=True)]
    if used[0] <= known[1] or used[1] <= known[0]:
        return True
    symbols = [{code: split_label(c.label)[0] for code, c in named.items()} for named in names]
    shared = symbols[0].keys() & symbols[1].keys()
    if shared and all(symbols[0][code] == symbols[1][code] != "" for code in shared):
        return False  # One scheme, in two languages.
    raise InputError(
        tr(
            "The maps name their classes differently: {first} has {first_names}; {second} has "
            "{second_names}. Classify both by one scheme, or choose how classes are matched.",
            first=sides[0].band.name,
            first_names=listing(sorted(used[0] - known[1])),
            second=sides[1].band.name,
            second_names=listing(sorted(used[1] - known[0])),
        )
    )


def _keys(side: Side, codes: Sequence[int], by_name: bool) -> dict[int, str]:
    if not by_name:
        return {code: str(code) for code in codes}
    named = side.named
    if nameless := [code for code in codes if code not in named]:
        raise InputError(
            tr(
                "{name} has no name for the codes {codes}. Label them in its symbology, as "
                "unique values, or match classes by code.",
                name=side.band.name,
                codes=listing(nameless),
            )
        )
    return {code: _name_key(named[code].label) for code in codes}

"""Classes with their names and colours, shared by files, layer styles and reports."""

import colorsys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np

# Bands are read as float32, which holds no larger whole numbers exactly.
_LARGEST_CODE = 2**24 - 1

# Paul Tol's muted and light schemes, which stay apart for colour-blind readers.
_DISTINCT = (
    *("#88ccee", "#cc6677", "#ddcc77", "#117733", "#332288", "#aa4499", "#44aa99", "#999933"),
    *("#882255", "#ee8866", "#77aadd", "#ffaabb", "#bbcc33", "#99ddff", "#aaaa00", "#eedd88"),
)


class MapClass(NamedTuple):
    code: int
    label: str
    colour: str
    """As #rrggbb."""

    @property
    def is_named(self) -> bool:
        """A label that is only a number is no name."""
        return any(map(str.isalpha, self.label))


def split_label(label: str) -> tuple[str, str]:
    """The symbol, which may be empty, and the name.

    >>> split_label("CS: Coarse sediment"), split_label("Reef")
    (('CS', 'Coarse sediment'), ('', 'Reef'))
    """
    symbol, _, name = label.rpartition(": ")
    return symbol, name


def distinct_colour(index: int) -> str:
    """A colour for the `index`th of any number of unordered classes."""
    if index < len(_DISTINCT):
        return _DISTINCT[index]
    red, green, blue = colorsys.hls_to_rgb(index * 0.618 % 1, 0.35 + 0.15 * (index % 3), 0.5)
    return "#" + bytes(round(255 * part) for part in (red, green, blue)).hex()


def numbered_classes(count: int) -> list[MapClass]:
    """Classes 1 to `count`, which have no names of their own."""
    return [MapClass(index + 1, str(index + 1), distinct_colour(index)) for index in range(count)]


def are_codes(values: "np.ndarray") -> bool:
    """Whether all these values of a band could be the codes of classes."""
    return bool((abs(values) <= _LARGEST_CODE).all() and not (values % 1).any())


def legend_for(codes: Iterable[int], known: Sequence[MapClass]) -> list[MapClass]:
    """An entry for each code. One that is not `known`, or has no label, is named by its number."""
    entries = {entry.code: entry for entry in known}
    found = (entries.get(c, MapClass(c, "", distinct_colour(n))) for n, c in enumerate(codes))
    return [entry._replace(label=entry.label or str(entry.code)) for entry in found]

"""Classes with their names and colours, shared by files, layer styles and reports."""

import colorsys
from typing import NamedTuple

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


def distinct_colour(index: int) -> str:
    """A colour for the `index`th of any number of unordered classes."""
    if index < len(_DISTINCT):
        return _DISTINCT[index]
    red, green, blue = colorsys.hls_to_rgb(index * 0.618 % 1, 0.35 + 0.15 * (index % 3), 0.5)
    return "#" + bytes(round(255 * part) for part in (red, green, blue)).hex()


def numbered_classes(count: int) -> list[MapClass]:
    """Classes 1 to `count`, which have no names of their own."""
    return [MapClass(index + 1, str(index + 1), distinct_colour(index)) for index in range(count)]

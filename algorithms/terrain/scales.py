"""The sizes of neighbourhoods, in cells or on the ground."""

import re
from dataclasses import dataclass
from enum import Enum

import numpy as np

from ..errors import InputError
from ..grids.spacing import Spacing
from ..translation import tr

_NUMBER = r"(\d+\.?\d*|\.\d+)"
# So that a cell exactly on a radius counts, whatever rounding did to the cell size.
_ON_THE_LINE = 1e-6


class Unit(Enum):
    """The value is the suffix of band names."""

    CELLS = ""
    KILOMETRES = "km"
    METRES = "m"

    def cell_size(self, spacing: Spacing) -> tuple[np.ndarray, np.ndarray]:
        """The height and width of each row's cells in this unit."""
        if self is Unit.CELLS:
            return np.ones_like(spacing.height_m), np.ones_like(spacing.width_m)
        metres = 1000 if self is Unit.KILOMETRES else 1
        return spacing.height_m / metres, spacing.width_m / metres


@dataclass(frozen=True)
class Window:
    """A rectangle around each cell. On the ground, it is the nearest odd number of cells."""

    height: float
    width: float
    unit: Unit = Unit.CELLS

    @property
    def label(self) -> str:
        sides = dict.fromkeys((self.height, self.width))
        return "x".join(f"{side:.10g}" for side in sides) + self.unit.value

    def halves(self, spacing: Spacing, most_across: int) -> np.ndarray:
        """For each row, the rows and the columns on either side of the centre, (rows, 2).

        Only near a pole, where cells shrink to nothing, is a window cut to `most_across`.
        """
        height, width = self.unit.cell_size(spacing)
        halves = np.floor(
            np.column_stack([self.height / height, self.width / width]) / 2 + _ON_THE_LINE
        )
        if halves.max() < 1 or halves.min(axis=0).max() > most_across // 2:
            raise InputError(
                tr(
                    "A window of {size} must be from 3 to {most} cells across, and the cells are "
                    "{cell:.4g} m high. Check its size and the unit of the scales.",
                    size=self.label,
                    most=most_across,
                    cell=np.median(spacing.height_m),
                )
            )
        return halves.clip(1, most_across // 2).astype(int)


@dataclass(frozen=True)
class Ring:
    """The cells whose centres lie from `inner` to `outer` away, both included."""

    outer: float
    inner: float = 0.0
    unit: Unit = Unit.CELLS
    is_square: bool = False

    @property
    def label(self) -> str:
        radii = (self.inner, self.outer) if self.inner else (self.outer,)
        return "_".join(f"{radius:.10g}" for radius in radii) + self.unit.value

    def reach(self, spacing: Spacing, shape: tuple[int, int]) -> tuple[int, int]:
        """The most rows and columns from a cell to one in its ring, on a raster of this shape."""
        sizes = self.unit.cell_size(spacing)
        rows, columns = (self.outer * (1 + _ON_THE_LINE) / size.min() for size in sizes)
        return int(min(rows, shape[0] - 1)), int(min(columns, shape[1] - 1))

    def runs(self, height: np.ndarray, width: np.ndarray, reach: tuple[int, int]) -> np.ndarray:
        """The half-width in columns of each row of the ring: (2, cell sizes, rows).

        The first entry is for the outer disc, and the second for its hole. Rows run from
        -reach to reach. The half-width is -1 in a row that the disc does not touch.
        """
        down = np.abs(np.arange(-reach[0], reach[0] + 1)) * height[:, None]
        radii = np.reshape(
            [self.outer * (1 + _ON_THE_LINE), self.inner * (1 - _ON_THE_LINE)], (2, 1, 1)
        )
        across = radii if self.is_square else np.sqrt(np.maximum(radii**2 - down**2, 0))
        columns = np.minimum(across / width[:, None], reach[1])
        return np.where(down < radii, columns, -1).astype(np.int32)


def parse_windows(text: str, unit: Unit, parameter: str) -> list[Window]:
    """
    >>> [window.label for window in parse_windows("3, 5 x 7; 3", Unit.CELLS, "VRM_SIZES")]
    ['3', '5x7']
    """
    pairs = _pairs(text, "[x×]")
    sides = [side for pair in pairs or [] for side in pair if side is not None]
    if pairs is None or (unit is Unit.CELLS and any(side % 2 != 1 or side < 3 for side in sides)):
        raise InputError(
            tr(
                '{name} is "{text}". Give window sizes separated by commas, such as 3, 15, 5x7. '
                "In cells they must be odd, from 3 up, so that a window has a centre.",
                name=parameter,
                text=text,
            )
        )
    return list(dict.fromkeys(Window(first, second or first, unit) for first, second in pairs))


def parse_rings(text: str, unit: Unit, is_square: bool, parameter: str) -> list[Ring]:
    """
    >>> [ring.label for ring in parse_rings("50, 0.5-2", Unit.KILOMETRES, False, "BPI_RADII")]
    ['50km', '0.5_2km']
    """
    pairs = _pairs(text, "[-–]")
    radii = [(0.0, first) if second is None else (first, second) for first, second in pairs or []]
    if pairs is None or any(outer == 0 or inner > outer for inner, outer in radii):
        raise InputError(
            tr(
                '{name} is "{text}". Give radii above 0 separated by commas, such as 5, 50, or '
                "an annulus as its inner and outer radius, such as 10-30.",
                name=parameter,
                text=text,
            )
        )
    return list(dict.fromkeys(Ring(outer, inner, unit, is_square) for inner, outer in radii))


def _pairs(text: str, joint: str) -> list[tuple[float, float | None]] | None:
    """Parse a list such as "3, 5x7", where `joint` is the x; None if the text is not one."""
    words = re.findall(r"[^,;\s]+", re.sub(rf"\s*({joint})\s*", r"\1", text.lower()))
    found = [re.fullmatch(f"{_NUMBER}(?:{joint}{_NUMBER})?", word) for word in words]
    pairs = [(float(m[1]), float(m[2]) if m[2] else None) for m in found if m]
    return pairs if len(pairs) == len(words) else None

"""Sediment class schemes, as data for one classifier.

Every scheme is drawn on the same lines of the Folk triangle: gravel at trace, 5, 30 and 80%, and
sand to mud at 1:9, 1:1, 4:1 and 9:1. A value on a line goes to the coarser or sandier side.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError
from ..legend import MapClass
from ..translation import tr

UNCLASSIFIED = 0
DEFAULT_TRACE_PERCENT = 1.0
ROCK_THRESHOLD = 0.5
"""From this value up, a mask or a probability of rock stands for rock."""
GRAVEL_LINES_PERCENT = (5.0, 30.0, 80.0)
SAND_TO_MUD_LINES = (1 / 9, 1.0, 4.0, 9.0)

# Real data sit on the lines, and float32 moves them off by up to a few parts in ten million.
_JUST_UNDER = 1 - 1e-6
_CELLS_IN_CACHE = 1 << 15


class SedimentClass(NamedTuple):
    code: int
    symbol: str
    name: str
    colour: str

    @property
    def label(self) -> str:
        return f"{self.symbol}: {self.name}"


@dataclass(frozen=True)
class Scheme:
    """`classes` have the codes 1, 2, ... in order, and `rock` has the next.

    `codes` has a row for each band of gravel, from none upwards, and a column for each band of
    sand to mud, from mud to sand.
    """

    key: str
    title: str
    classes: tuple[SedimentClass, ...]
    rock: SedimentClass
    codes: tuple[tuple[int, ...], ...]

    def legend(self, with_rock: bool = False) -> list[MapClass]:
        """For class rasters, layer styles and figures."""
        entries = (*self.classes, self.rock) if with_rock else self.classes
        return [MapClass(entry.code, entry.label, entry.colour) for entry in entries]

    def merged_into(self, coarse: "Scheme") -> dict[int, SedimentClass]:
        """For each code, the class of `coarse` within which its class lies."""
        pairs = zip(np.ravel(self.codes).tolist(), np.ravel(coarse.codes).tolist(), strict=True)
        merged = {own: coarse.classes[other - 1] for own, other in pairs}
        return merged | {self.rock.code: coarse.rock}

    def classify(
        self,
        mud: ArrayLike,
        sand: ArrayLike,
        gravel: ArrayLike,
        trace_percent: float = DEFAULT_TRACE_PERCENT,
    ) -> np.ndarray:
        """Class codes as uint8, in the shape of the parts, which may be in any one unit.

        The code is `UNCLASSIFIED` where a part is NaN or negative, or all three are 0. From
        `trace_percent` of gravel upwards a sediment is slightly gravelly; 0 means any amount.

        >>> EUNIS.classify([20, 21, 1, np.nan], [80, 79, 9, 50], [0, 0, 90, 50]).tolist()
        [2, 1, 3, 0]
        """
        if not 0 <= trace_percent <= GRAVEL_LINES_PERCENT[0]:
            raise InputError(tr("The trace of gravel must be between 0 and 5%."))
        parts = np.broadcast_arrays(mud, sand, gravel)
        kind = np.result_type(*parts, np.float32)
        flat = [np.asarray(part, kind).ravel() for part in parts]
        table = np.array([UNCLASSIFIED, *np.ravel(self.codes)], np.uint8)
        codes = np.empty(parts[0].size, np.uint8)
        for start in range(0, codes.size, _CELLS_IN_CACHE):
            piece = slice(start, start + _CELLS_IN_CACHE)
            fields = _field_numbers(flat[0][piece], flat[1][piece], flat[2][piece], trace_percent)
            codes[piece] = table.take(fields)
        return codes.reshape(parts[0].shape)

    def fields(
        self, trace_percent: float = DEFAULT_TRACE_PERCENT
    ) -> Iterator[tuple[SedimentClass, tuple[float, float], tuple[float, float]]]:
        """The pieces of the triangle: a class, its range of gravel, and of sand in sand and mud.

        Ranges run from 0 to 1. Most classes are made of several pieces.
        """
        gravel = [0, trace_percent / 100, *(line / 100 for line in GRAVEL_LINES_PERCENT), 1]
        sand = [0, *(line / (1 + line) for line in SAND_TO_MUD_LINES), 1]
        for (row, column), code in np.ndenumerate(self.codes):
            ranges = (gravel[row], gravel[row + 1]), (sand[column], sand[column + 1])
            yield self.classes[code - 1], *ranges


def _field_numbers(
    mud: np.ndarray, sand: np.ndarray, gravel: np.ndarray, trace_percent: float
) -> np.ndarray:
    """1 to 25, row by row through a scheme's `codes`; 0 for what is not a composition."""
    with np.errstate(all="ignore"):
        total = mud + sand + gravel
        share = gravel / total
        number = (share > trace_percent / 100 * _JUST_UNDER).astype(np.uint8)
        for line in GRAVEL_LINES_PERCENT:
            number += share > line / 100 * _JUST_UNDER
        number *= len(SAND_TO_MUD_LINES) + 1
        ratio = sand / np.abs(mud)  # Not -0.0, which would turn pure sand into mud.
        for line in SAND_TO_MUD_LINES:
            number += ratio > line * _JUST_UNDER
    number += 1
    number *= (np.minimum(np.minimum(mud, sand), gravel) >= 0) & (total > 0) & (total < np.inf)
    return number


def _scheme(key: str, title: str, looks: dict[str, tuple[str, str]], diagram: str) -> Scheme:
    """`diagram` is laid out as the triangle is: gravel at the top, mud left and sand right."""
    rows = [line.split() for line in reversed(diagram.strip().splitlines())]
    symbols = [symbol for symbol in looks if any(symbol in row for row in rows)]
    classes = (SedimentClass(i + 1, symbol, *looks[symbol]) for i, symbol in enumerate(symbols))
    rock = SedimentClass(len(symbols) + 1, "R", tr("Rock and boulders"), "#5c4a45")
    codes = tuple(tuple(symbols.index(symbol) + 1 for symbol in row) for row in rows)
    return Scheme(key, title, tuple(classes), rock, codes)


# The hues of survey maps: green muds, yellow sands, orange to red gravels, mauve mixtures.
_FOLK = {
    "M": (tr("Mud"), "#2f7d5b"),
    "sM": (tr("Sandy mud"), "#66b27c"),
    "mS": (tr("Muddy sand"), "#bfdc8a"),
    "S": (tr("Sand"), "#ffee7a"),
    "(g)M": (tr("Slightly gravelly mud"), "#3f8f96"),
    "(g)sM": (tr("Slightly gravelly sandy mud"), "#85c2bb"),
    "(g)mS": (tr("Slightly gravelly muddy sand"), "#c9c78a"),
    "(g)S": (tr("Slightly gravelly sand"), "#fbd05b"),
    "gM": (tr("Gravelly mud"), "#8494c4"),
    "gmS": (tr("Gravelly muddy sand"), "#c9abd2"),
    "gS": (tr("Gravelly sand"), "#f5a65b"),
    "mG": (tr("Muddy gravel"), "#7a5c9e"),
    "msG": (tr("Muddy sandy gravel"), "#c274a6"),
    "sG": (tr("Sandy gravel"), "#e8735a"),
    "G": (tr("Gravel"), "#b5323c"),
}
_COARSE_AND_MIXED = {
    "CS": (tr("Coarse sediment"), "#e07b54"),
    "Mx": (tr("Mixed sediment"), "#a583bd"),
}

EUNIS = _scheme(
    "eunis",
    tr("EUNIS"),
    {
        "Mu": (tr("Mud and sandy mud"), "#4f9f70"),
        "Sa": (tr("Sand and muddy sand"), "#ffee7a"),
        **_COARSE_AND_MIXED,
    },
    """
    CS  CS  CS  CS  CS
    Mx  Mx  Mx  Mx  CS
    Mx  Mx  Mx  Mx  CS
    Mu  Mu  Mu  Sa  Sa
    Mu  Mu  Mu  Sa  Sa
    """,
)
FOLK = _scheme(
    "folk15",
    tr("Folk 15"),
    _FOLK,
    """
    G     G      G      G      G
    mG    mG     msG    msG    sG
    gM    gM     gmS    gmS    gS
    (g)M  (g)sM  (g)mS  (g)mS  (g)S
    M     sM     mS     mS     S
    """,
)
SIMPLIFIED_FOLK = _scheme(
    "folk11",
    tr("Simplified Folk"),
    _FOLK,
    """
    G   G   G    G    G
    mG  mG  msG  msG  sG
    gM  gM  gmS  gmS  gS
    M   sM  mS   mS   S
    M   sM  mS   mS   S
    """,
)
FOLK_7 = _scheme(
    "folk7",
    tr("EMODnet Folk 7"),
    _FOLK | _COARSE_AND_MIXED,
    """
    CS  CS  CS  CS  CS
    Mx  Mx  Mx  Mx  CS
    Mx  Mx  Mx  Mx  CS
    M   sM  mS  mS  S
    M   sM  mS  mS  S
    """,
)
FOLK_5 = _scheme(
    "folk5",
    tr("EMODnet Folk 5"),
    {"M-mS": (tr("Mud to muddy sand"), "#4f9f70"), "S": _FOLK["S"], **_COARSE_AND_MIXED},
    """
    CS    CS    CS    CS    CS
    Mx    Mx    Mx    Mx    CS
    Mx    Mx    Mx    Mx    CS
    M-mS  M-mS  M-mS  M-mS  S
    M-mS  M-mS  M-mS  M-mS  S
    """,
)

SCHEMES = {scheme: scheme.title for scheme in (EUNIS, FOLK, SIMPLIFIED_FOLK, FOLK_7, FOLK_5)}
"""In the order of the SCHEME parameter, with the titles that it shows."""

"""Reads the size classes from the headings of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from ..errors import InputError, listing
from ..progress import Progress
from ..translation import tr

UNIT_SYMBOLS = {"um": "µm", "mm": "mm", "phi": "phi"}

_UNIT_WORDS = {
    "um": r"[uμ]m|microns?|micromet(?:er|re)s?",
    "mm": r"mm",
    "phi": r"phi|φ|ø",
}
_NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?"
# R puts an X before a heading that is a number.
_SIZE = re.compile(rf"x?(?P<sign>[<≤>≥]?)=? ?(?P<one>{_NUMBER})(?: ?(?:-|to) ?(?P<two>{_NUMBER}))?")
_SURE_THOUSANDS = re.compile(r"(?<=\d) (?=\d{3}(?!\d))|,(?=\d{3}\.\d)|\.(?=\d{3},\d)")
_MAYBE_THOUSANDS = re.compile(r"(?<![\d.,])([1-9]\d{0,2})[.,](\d{3})(?!\d)")
_PAN = re.compile(r"(?:bottom )?pan|receiver|fond")
_AMOUNT_UNIT = re.compile(r"[(\[] ?(?:(?:wt|vol)?\.? ?%|g) ?[)\]]|%")

_FEWEST_CLASSES = 3
_FINEST_PHI = 16
_LARGEST_MM = 300
_FINEST_SAND_MM = 0.063
_MOST_SIEVES = 40
# Two headings may round the bound that they share differently.
_ROUNDING_FACTOR = 1.25


class Heading(NamedTuple):
    """`sign` is "<", ">" or empty. A range has two `numbers`, and the pan has none."""

    field: str
    numbers: tuple[float, ...]
    sign: str = ""
    unit: str = ""


@dataclass(frozen=True, eq=False)
class SizeClasses:
    """The fields from fine to coarse, and the size in µm that each names. That of the pan is 0.

    `top_um` is the upper bound of the coarsest class, or infinite if no heading gives it.
    """

    fields: list[str]
    sizes_um: np.ndarray
    top_um: float

    def edges_um(self, are_upper_bounds: bool) -> np.ndarray:
        """One more than there are classes. An open end is 0 or infinite."""
        if are_upper_bounds:
            return np.append(0.0, self.sizes_um)
        return np.append(self.sizes_um, self.top_um)


def read_heading(field: str, has_thousands: bool = False) -> Heading | None:
    """None for a field that is no size class. With `has_thousands`, 1,000 and 1.000 are 1000 µm.

    >>> read_heading("0,063 mm"), read_heading("Dx (10)")
    (Heading(field='0,063 mm', numbers=(0.063,), sign='', unit='mm'), None)
    """
    text = re.sub("[−–]", "-", normalize("NFKC", field).lower())
    text, unit = _AMOUNT_UNIT.sub("", text), ""
    for name, words in _UNIT_WORDS.items():
        text, count = re.subn(rf"[(\[_]?(?<![a-z])(?:{words})(?![a-z])[)\]_]?", " ", text)
        unit = name if count else unit
    text = _SURE_THOUSANDS.sub("", " ".join(text.split()))
    if has_thousands and unit in ("", "um"):
        text = _MAYBE_THOUSANDS.sub(r"\1\2", text)
    if _PAN.fullmatch(text):
        return Heading(field, ())
    if not (found := _SIZE.fullmatch(text)):
        return None
    numbers = tuple(float(n.replace(",", ".")) for n in found.group("one", "two") if n)
    return Heading(field, numbers, found["sign"].replace("≤", "<").replace("≥", ">"), unit)


def size_classes(
    fields: Sequence[str],
    chosen: Sequence[str],
    unit: str,
    are_upper_bounds: bool,
    table_name: str,
    progress: Progress,
) -> SizeClasses:
    """Of the `chosen` fields, or of all that are headed by a size. `unit` may be empty."""
    headings = _headings(fields, chosen, table_name)
    stated = [heading.unit for heading in headings if heading.unit]
    if len(set(stated)) == 1 and not unit:
        unit = stated[0]
    if not unit and (bare := [n for h in headings if not h.unit for n in h.numbers]):
        unit = _unit_from_range(np.unique(bare), table_name)
        progress.inform(tr("The sizes are read as {unit}.", unit=UNIT_SYMBOLS[unit]))
    bounds = np.array([_bounds_um(h, h.unit or unit, are_upper_bounds) for h in headings])
    order = np.argsort(bounds[:, int(are_upper_bounds)], kind="stable")
    names = [headings[index].field for index in order]
    sizes = bounds[order, int(are_upper_bounds)]
    if (repeats := np.flatnonzero(sizes[1:] == sizes[:-1])).size:
        raise _same_size(names[repeats[0]], names[repeats[0] + 1], table_name)
    if not sizes[0] >= 0:
        raise InputError(
            tr(
                "In {table}, the field {name} is no size in {unit}. Check UNIT and BOUND.",
                table=table_name,
                name=names[0],
                unit=UNIT_SYMBOLS[unit],
            )
        )
    _require_no_overlap(names, bounds[order], table_name)
    return SizeClasses(names, sizes, float(bounds[order[-1], 1]))


def _require_no_overlap(names: Sequence[str], bounds: np.ndarray, table_name: str) -> None:
    """A summary such as <63 beside the classes that it sums would count them twice."""
    tops, next_bottoms = bounds[:-1, 1], bounds[1:, 0]
    are_stated = np.isfinite(tops) & (next_bottoms > 0)
    if (found := np.flatnonzero(are_stated & (tops > _ROUNDING_FACTOR * next_bottoms))).size:
        raise InputError(
            tr(
                "In {table}, the size classes {first} and {second} overlap. If one is a sum of "
                "other classes, leave it out by choosing the classes in FIELDS.",
                table=table_name,
                first=names[found[0]],
                second=names[found[0] + 1],
            )
        )


def _headings(fields: Sequence[str], chosen: Sequence[str], table_name: str) -> list[Heading]:
    read = {field: read_heading(field) for field in chosen or fields}
    for field in (field for field, heading in read.items() if heading is None):
        if chosen:
            raise InputError(
                tr(
                    "The field {name} of {table} is not headed by a size. Rename it, such as to "
                    "63 or 0.063 mm, or take it out of FIELDS.",
                    name=field,
                    table=table_name,
                )
            )
        # The reader of tables adds _1 to a heading that is repeated.
        if read.get(twin := field.removesuffix("_1")):
            raise _same_size(twin, field, table_name)
    headings = [heading for heading in read.values() if heading]
    if len(headings) < _FEWEST_CLASSES:
        raise InputError(
            tr(
                "{table} needs a row for each sample, and at least three fields that are headed by "
                "a size, such as 63, 125 and 250. Its fields are: {fields}. If its sizes run down "
                "a column, transpose it.",
                table=table_name,
                fields=listing(read),
            )
        )
    return _with_thousands(headings, table_name)


def _with_thousands(headings: list[Heading], table_name: str) -> list[Heading]:
    """Only the order of the classes tells whether the 1,000 after 500 is one or a thousand."""
    grouped = [read_heading(heading.field, True) or heading for heading in headings]
    if grouped == headings or _are_in_order(headings):
        return headings
    if _are_in_order(grouped):
        return grouped
    if any(number % 1 for heading in grouped for number in heading.numbers):
        return headings  # Other sizes have decimals.
    raise InputError(
        tr(
            "In {table}, the separator in the heading {name} may mark decimals or thousands. "
            "Write the sizes without thousands separators, or put the classes in order.",
            table=table_name,
            name=next(own.field for own in headings if own not in grouped),
        )
    )


def _are_in_order(headings: list[Heading]) -> bool:
    steps = np.diff([heading.numbers[0] for heading in headings if heading.numbers])
    return bool((steps >= 0).all() or (steps <= 0).all())


def _bounds_um(heading: Heading, unit: str, is_upper_bound: bool) -> tuple[float, float]:
    """The lower and the upper one, as far as the heading gives them."""
    if not heading.numbers:
        return (0, -1) if is_upper_bound else (0, np.inf)
    numbers = np.array(heading.numbers)
    with np.errstate(over="ignore"):
        sizes = 1000 * 2.0**-numbers if unit == "phi" else numbers * (1000 if unit == "mm" else 1)
    if len(sizes) == 2:
        return sizes.min(), sizes.max()
    # A greater phi is a finer grain.
    finer, coarser = "><" if unit == "phi" else "<>"
    if heading.sign == finer or (is_upper_bound and heading.sign != coarser):
        return 0, sizes[0]
    return sizes[0], np.inf


def _unit_from_range(sizes: np.ndarray, table_name: str) -> str:
    """The only unit in which these ascending sizes could be the classes of a sediment."""
    if sizes[0] < 0:
        return "phi"
    steps, above_zero = np.diff(sizes), sizes[sizes > 0]
    finest, coarsest = above_zero.min(initial=np.inf), sizes[-1]
    # Classes in phi are evenly spaced. Those in µm and mm grow by a factor.
    if coarsest <= _FINEST_PHI and len(sizes) > 3 and steps.max() < 1.5 * steps.min():
        return "phi"
    has_sand_sieve = len(sizes) <= _MOST_SIEVES and any(abs(sizes / _FINEST_SAND_MM - 1) < 0.05)
    is_possible = {
        "um": coarsest > _LARGEST_MM or (coarsest >= 30 and finest >= 0.01 and not has_sand_sieve),
        "mm": coarsest <= _LARGEST_MM and finest <= 2,
        "phi": coarsest <= _FINEST_PHI and not (sizes % 0.25).any(),
    }
    possible = [unit for unit, holds in is_possible.items() if holds]
    if len(possible) == 1:
        return possible[0]
    raise InputError(
        tr(
            "The sizes in {table} run from {first:g} to {last:g}, which could be in any of: "
            "{units}. Set UNIT.",
            table=table_name,
            first=sizes[0],
            last=coarsest,
            units=listing(UNIT_SYMBOLS[unit] for unit in possible or UNIT_SYMBOLS),
        )
    )


def _same_size(first: str, second: str, table_name: str) -> InputError:
    return InputError(
        tr(
            "In {table}, the fields {first} and {second} are the same size class. Choose the "
            "classes in FIELDS, or check BOUND.",
            table=table_name,
            first=first,
            second=second,
        )
    )

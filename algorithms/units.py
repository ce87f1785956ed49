"""Reads the units that files declare, in any of their usual spellings, and converts between them.

A unit is a product of powers, as in CF: m/s, m s-1, m.s**-1 and "metres per second" are one unit.
Case is ignored. A word that is not known, such as the N in mmol N/m3, equals only itself.
"""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from .errors import InputError
from .translation import tr

ZERO_CELSIUS_K = 273.15

WEST_OR_SOUTH = r"(?i:(degrees?|deg|°)[_ ]?(w|west|south)|(degrees?|deg)[_ ]s|° ?s)|(degrees?|deg)S"
"""The pattern of angles that count westwards or southwards. The s of "degrees" is no south."""

# Each pattern of spellings has its size in base units, and the powers of those.
_LENGTH, _MASS, _TIME, _ANGLE = {"m": 1}, {"kg": 1}, {"s": 1}, {"degree": 1}
_PRESSURE = {"kg": 1, "m": -1, "s": -2}
_WITH_PREFIX: dict[str, tuple[float, dict[str, int]]] = {
    "m|m[eè]t(er|re)s?": (1, _LENGTH),
    "g|gram(me)?s?": (1e-3, _MASS),
    "l|lit(er|re)s?": (1e-3, {"m": 3}),
    "mol(es?)?": (1, {"mol": 1}),
    "pa|pascals?": (1, _PRESSURE),
    "bars?": (1e5, _PRESSURE),
}
_WITHOUT_PREFIX: dict[str, tuple[float, dict[str, int]]] = {
    "ft|foot|feet": (0.3048, _LENGTH),
    "surveyfoot": (1200 / 3937, _LENGTH),
    "fathoms?|fath|ftm|fm": (1.8288, _LENGTH),
    "yd|yards?": (0.9144, _LENGTH),
    "inch(es)?": (0.0254, _LENGTH),
    "s|secs?|seconds?": (1, _TIME),
    "min|minutes?": (60, _TIME),
    "h|hrs?|hours?": (3600, _TIME),
    "d|days?": (86400, _TIME),
    "kn|kts?|knots?": (1852 / 3600, {"m": 1, "s": -1}),
    "sv|sverdrups?": (1e6, {"m": 3, "s": -1}),
    "mb": (100, _PRESSURE),
    "db": (1e4, _PRESSURE),
    "atm": (101325, _PRESSURE),
    "deg|degrees?": (1, _ANGLE),
    "rad|radians?": (180 / math.pi, _ANGLE),
    "psu|pss|ppt|‰": (1e-3, {}),
    "%|percent": (1e-2, {}),
    "unitless|dimensionless|nondimensional|none": (1, {}),
}
_PREFIXES = {
    "": 1,
    "k|kilo": 1e3,
    "h|hecto": 1e2,
    "d|deci": 1e-1,
    "c|centi": 1e-2,
    "m|milli": 1e-3,
    "u|μ|micro": 1e-6,
    "n|nano": 1e-9,
}
_TEMPERATURES = {"degC": "c|celsius|celcius|centigrade", "K": "k|kelvins?", "degF": "f|fahrenheit"}

# Phrases that are rewritten before a unit is split into words.
_PHRASES = {
    r"\*\*|\^|[{}]": "",
    "_": " ",
    "°": "degree ",
    r"\bper ?mil(le)?\b|\bo/oo\b|\bp\.s\.u\.?": "psu",
    r"\bper\b": "/",
    r"(?<=[a-z]) ?\(?(-\d)\b\)?(?=\s|$)": r"\1",  # As in m s^(-1).
    r"\b(u\.?s\.?[ -]?)(survey )?(foot|feet|ft)\b|\b(foot|feet|ft) ?\(?us\b\)?"
    r"|\bsurvey (foot|feet|ft)\b": "surveyfoot",
    r"\binternational (?=f)|\bdecimal (?=deg)": "",
    r"\bpractical salinity units?|\bpss-?78|\bparts / thousand": "psu",
    r"\b10(-\d|[2-9])(?![\d.])": r"1e\1 ",  # What is left of 10^-3 and 10^6.
    r"\b(deg|degrees?) ?(east|north|e|n)$": "degree",
    # The datum after a length, as in "m below sea level" or "metres (MLLW)".
    r"(?<=[a-z]) (above|below|from|relative to) .*|(?<=[a-z]) \([a-z][a-z ]{2,}\d*\)$": "",
    r"(?<=[a-z]),? (lat|cd|nap|msl|mllw|odn?|nhn|navd ?88|a\.?s\.?l\.?|positive \w+)$": "",
}
# Units that are never converted, and words that go with units.
_OTHER_WORDS = re.compile(
    r"[mμunk]?(w|j|v|hz|eq|atm|siemens)|pp[mb]|[nf]tu|fnu|rfu|phi|φ|microns?|nmi|mi|mph|pct"
    r"|percentage|fraction|wt|vol|dry|weight|counts?|cells|ind|months?|years?|yr?|mo|dy|mn|[nc]"
    r"|true|west|south|deg[tm]|utc|gmt|iso|[ymd]{2,4}|hh|ss"
)
_TERM = re.compile(
    r"(?P<divides>/)?[\s(]*"
    r"(?:(?P<number>\d+\.?\d*(?:e[-+]?\d\d?)?)|(?P<word>[^\W\d]+|[%‰])(?P<power>-?\d)?)"
)


@dataclass(frozen=True)
class _Unit:
    size: float
    powers: frozenset[tuple[str, int]]


def conversion_factor(units: str, target: str) -> float | None:
    """What turns values in `units` into `target`; None if they are unknown or of another kind.

    >>> conversion_factor("centimeter/s", "m s-1"), conversion_factor("kg", "m")
    (0.01, None)
    """
    given, wanted = _parse(units), _parse(target)
    return given.size / wanted.size if given.powers == wanted.powers else None


def require_factor(units: str, target: str, owner: str) -> float:
    """As `conversion_factor`, but other units are refused. No unit at all is taken as `target`.

    `owner` names the variable and its file, for the message.
    """
    factor = conversion_factor(units, target) if units.strip() else 1.0
    if factor is None:
        raise unexpected_units(owner, units, target)
    return factor


def unexpected_units(owner: str, units: str, expected: str) -> InputError:
    return InputError(
        tr(
            '{name} is in "{units}", where {expected} is expected. Choose another variable, '
            "or correct its units in the file.",
            name=owner,
            units=units,
            expected=expected,
        )
    )


def metres_per(units: str) -> float | None:
    """The size of a unit of length; None for any other text, and for none.

    >>> metres_per("ft"), metres_per("Fathoms"), round(metres_per("US survey foot"), 7)
    (0.3048, 1.8288, 0.3048006)
    """
    return conversion_factor(units, "m")


def same_units(first: str, second: str) -> bool:
    """Whether two texts are spellings of one unit.

    >>> same_units("degC", "degrees_Celsius"), same_units("mmol/m^3", "umol L-1")
    (True, True)
    >>> same_units("K", "degC"), same_units("m/s", "cm/s")
    (False, False)
    """
    factor = conversion_factor(first, second)
    return _normalised(first) == _normalised(second) or math.isclose(factor or 0, 1)


def is_unit(text: str) -> bool:
    """Whether a cell under a table's header is a unit.

    >>> [is_unit(cell) for cell in ("mg m-3", "degree_C", "[furlongs]", "wt%", "gC/m2/y", "mud")]
    [True, True, True, True, True, False]
    """
    if temperature_scale(text) or re.fullmatch(r"\[\D.*\]|\(\D.*\)|[a-z]+ since .*", text):
        return True
    terms = [term for term in _terms(text) if term["word"]]
    words = [word for term in terms for word in _split(term["word"], term["power"])]
    known = [bool(_known(word) or _OTHER_WORDS.fullmatch(word)) for word in words]
    if not known or (text[0].isdigit() and not re.match("1 ?/", text)):
        return False
    # An amount of anything, such as mmol O2 m-3.
    is_per_unit = terms[-1]["divides"] or (terms[-1]["power"] or "").startswith("-")
    return all(known) or bool(is_per_unit and known[-1])


def temperature_scale(units: str) -> str | None:
    """One of degC, K and degF; None for a unit that is not a temperature."""
    letters = re.sub(r"degrees?|deg|^o|its-?90|[\W_]", "", _normalised(units))
    fitting = (name for name, pattern in _TEMPERATURES.items() if re.fullmatch(pattern, letters))
    return next(fitting, None)


def salinity_factor(units: str) -> float | None:
    """What turns a salinity into parts per thousand; None for a unit that is not a salinity's.

    Practical salinity has no unit, so files give the same values as 1, 1e-3 or psu.

    >>> [salinity_factor(units) for units in ("1", "1e-3", "PSU", "g/kg", "kg kg-1", "m")]
    [1.0, 1.0, 1.0, 1.0, 1000.0, None]
    """
    text = _normalised(units)
    if text == "msu":  # POP's name for g/g.
        return 1000.0
    is_mass_ratio = re.search(r"g\b|gram", text) is not None
    if same_units(text, "1") and not is_mass_ratio:
        return 1.0
    return conversion_factor(text, "1e-3")


def _normalised(units: str) -> str:
    """In lower case, with superscripts and signs such as ℃ as plain characters."""
    text = unicodedata.normalize("NFKC", units.replace("º", "°"))
    return re.sub("[\N{MINUS SIGN}\N{EN DASH}]", "-", text).strip().lower()


@lru_cache(maxsize=256)
def _parse(units: str) -> _Unit:
    if scale := temperature_scale(units):
        return _Unit(1.0, frozenset({(scale, 1)}))
    size, powers = 1.0, Counter[str]()
    for term in _terms(units):
        sign = -1 if term["divides"] else 1
        if term["number"]:
            size *= (float(term["number"]) or math.nan) ** sign
            continue
        *before, last = _split(term["word"], term["power"])
        for word, power in [*((word, 1) for word in before), (last, int(term["power"] or 1))]:
            word_size, bases = _known(word) or (1, {word: 1})
            size *= word_size ** (sign * power)
            powers.update({base: sign * power * own for base, own in bases.items()})
    return _Unit(size, frozenset((base, power) for base, power in powers.items() if power))


def _terms(units: str) -> list[re.Match[str]]:
    text = _normalised(units)
    for phrase, plain in _PHRASES.items():
        text = re.sub(phrase, plain, text)
    return list(_TERM.finditer(text))


def _split(word: str, power: str | None) -> list[str]:
    """Two units that were run together before a negative power, as in ms-1 and kgm-3."""
    if (power or "").startswith("-") and not _known(word):
        for cut in range(1, len(word)):
            if _known(word[:cut]) and _known(word[cut:]):
                return [word[:cut], word[cut:]]
    return [word]


def _known(word: str) -> tuple[float, dict[str, int]] | None:
    for pattern, meaning in _WITHOUT_PREFIX.items():
        if re.fullmatch(pattern, word):
            return meaning
    for prefix, multiple in _PREFIXES.items():
        for pattern, (size, powers) in _WITH_PREFIX.items():
            if re.fullmatch(f"({prefix})({pattern})", word):
                return multiple * size, powers
    return None

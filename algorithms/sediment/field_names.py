"""Guesses from their names which fields of a table hold mud, sand and gravel."""

import re
from collections.abc import Sequence

WORDS_FOR = {
    "mud": {"mud", "fines", "vase", "siltclay"},
    "sand": {"sand", "sable"},
    "gravel": {"gravel", "gravier", "graviers"},
}
_SUBDIVISIONS = {
    "mud": {"silt", "clay", "limon", "argile"},
    "sand": set(),
    "gravel": {"granule", "granules", "pebble", "pebbles", "cobble", "cobbles"},
}
_UNITS = {
    "wt",
    "pct",
    "pc",
    "perc",
    "percent",
    "percentage",
    "frac",
    "fraction",
    "content",
    "total",
}
_GRADES = {"v", "f", "m", "c", "vf", "vc", "very", "fine", "medium", "coarse", "and"}


def guess_fields(names: Sequence[str]) -> dict[str, list[str]]:
    """For each part, the one field with its total, or else the fields that add up to it.

    A name with any other word in it, such as `sand_sorting`, is never taken.

    >>> guess_fields(["SILT_PCT", "CLAY_PCT", "f_sand", "m_sand", "Gravel (%)", "sand_sorting"])
    {'mud': ['SILT_PCT', 'CLAY_PCT'], 'sand': ['f_sand', 'm_sand'], 'gravel': ['Gravel (%)']}
    """
    words = {name: _words(name) for name in names}
    guesses = {}
    for part, whole in WORDS_FOR.items():
        subdivisions = _SUBDIVISIONS[part]
        totals = [n for n, own in words.items() if len(own) == 1 and own <= whole]
        shares = [
            n for n, own in words.items() if own - _GRADES and own - _GRADES <= whole | subdivisions
        ]
        guesses[part] = totals[:1] or shares
    return guesses


def _words(name: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return set(re.findall(r"[a-z]+", spaced.lower())) - _UNITS

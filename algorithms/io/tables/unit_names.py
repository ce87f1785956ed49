"""Knows a unit when it sees one, in a row of units under a header."""

import re

_PREFIXED = r"(?:[kcdmnuµμph]|milli|micro|kilo|centi)?(?:m|g|s|l|L|mol|M|Pa|bar|W|J|S|atm|V|Hz|eq)"
_WORDS = (
    r"(?i:deg(?:rees?)?[ _]?(?:[cfktnewsm]|north|east|south|west|true|celsius|kelvin)?|celsius"
    r"|kelvin|percent(?:age)?|pct|wt\.?|vol|fraction|phi|psu|pss(?:-78)?|pp[tmb]|ntu|ftu|sv|db|mb"
    r"|(?:kilo|centi|milli|micro)?met(?:re|er)s?|microns?|f(?:ee)?t|nmi|mi|knots?|kts?|kn|mph"
    r"|sec(?:onds?)?|min(?:utes?)?|hours?|hr|days?|months?|years?|yr|mo|dy|mn|utc|gmt|iso[ -]?8601"
    r"|counts?|cells|ind|unitless|dimensionless|[ymd]{2,4}[-/.][ymd]{2,4}\S*|hh:mm\S*)"
)
_SIGNS = r"%|‰|[°º] ?[CFKNEWST]?|[KNCdhyφΦ]"
_FACTOR = rf"(?:{_WORDS}|{_PREFIXED}|{_SIGNS})(?:(?:\^|\*\*)?[-−]?\d|⁻?[¹²³])?"
_UNIT = re.compile(
    rf"(?:1 ?/ ?)?{_FACTOR}(?:(?: ?[/*·] ?|[ ._]|[ _]per[ _]|(?=%)){_FACTOR}){{0,5}}(?: since .*)?"
    # An amount of anything, such as gC/m2/y or mmol O2 m-3.
    rf"|\D.{{0,20}}(?:/ ?{_FACTOR}| {_PREFIXED}-\d)"
    r"|\[\D.*\]|\(\D.*\)"
)


def is_unit(cell: str) -> bool:
    """
    >>> [is_unit(cell) for cell in ("mg m-3", "degree_C", "[furlongs]", "wt%", "mud")]
    [True, True, True, True, False]
    """
    return _UNIT.fullmatch(cell) is not None

"""Text that a spreadsheet would run. In a CSV file it gets an apostrophe, which reading removes."""

import re
from typing import Any

_FORMULA = r"(?=[=@]|[+-].*[(|!])"
_START, _ESCAPED_START = re.compile(f"^{_FORMULA}"), re.compile(f"^'{_FORMULA}")


def with_apostrophe(text: str) -> str:
    return _START.sub("'", text)


def without_apostrophe(cell: Any) -> Any:
    """
    >>> without_apostrophe(with_apostrophe("=1+1")), without_apostrophe("'s-Gravenzande")
    ('=1+1', "'s-Gravenzande")
    """
    return _ESCAPED_START.sub("", cell) if type(cell) is str and cell[:1] == "'" else cell

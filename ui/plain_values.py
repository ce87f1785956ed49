"""From the plain value of a parameter to that of a keyword."""

import re
from typing import Any

from ..algorithms.errors import InputError
from ..algorithms.translation import tr
from ..api.keywords import Keyword


def keyword_value(keyword: Keyword, value: Any) -> Any:
    """A choice's number gives its word, and text gives a list."""
    if keyword.choices and isinstance(value, list):
        return [keyword.choices[number] for number in value]
    if keyword.choices:
        return keyword.choices[value]
    if not (keyword.is_list and isinstance(value, str)):
        return value
    if keyword.kind is str:
        return words(value)
    try:
        return [float(number) for word in words(value) for number in word.split()]
    except ValueError:
        raise InputError(
            tr(
                '{name} is "{text}". Give numbers with decimal points, separated by commas.',
                name=keyword.name.upper(),
                text=value,
            )
        ) from None


def words(text: str) -> list[str]:
    """Of text that is separated by commas or semicolons."""
    return [word.strip() for word in re.split("[,;]", text) if word.strip()]

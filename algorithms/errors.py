"""The two ways in which a run stops on purpose."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the run."""


def listing(names: Iterable[object], most: int = 20) -> str:
    """Names for a message, cut short where there are many.

    >>> listing(["sst", "o2", "chl"], most=2)
    'sst, o2, … (3)'
    """
    texts = [str(name) for name in names]
    return ", ".join(texts if len(texts) <= most else [*texts[:most], f"… ({len(texts)})"])

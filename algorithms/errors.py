"""The two ways in which a run stops on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the cause and the remedy."""


class Cancelled(Exception):
    """The user stopped the run."""


@contextmanager
def explaining_failures(message: str, path: str, *passed_on: type[Exception]) -> Iterator[None]:
    """Turn what a reader raises on a damaged file into `message`, with its path and reason."""
    try:
        yield
    except InputError:
        raise
    except passed_on:
        raise
    except (OSError, RuntimeError, ValueError, TypeError, LookupError, AttributeError) as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(message.format(path=path, reason=reason)) from error


def listing(names: Iterable[object], most: int = 20) -> str:
    """Names for a message, cut short where there are many.

    >>> listing(["sst", "o2", "chl"], most=2)
    'sst, o2, … (3)'
    """
    texts = [str(name) for name in names]
    return ", ".join(texts if len(texts) <= most else [*texts[:most], f"… ({len(texts)})"])

"""Refuses work that cannot fit in memory, before it starts."""

import psutil

from .errors import InputError
from .translation import tr


def require_memory(needed_bytes: float, work: str, remedy: str) -> None:
    """`work` names what needs the memory; `remedy` is a sentence on how to need less."""
    free_bytes = psutil.virtual_memory().available
    if needed_bytes > free_bytes:
        raise InputError(
            tr(
                "{work} needs about {needed:.1f} GB of memory, and {free:.1f} GB are free. "
                "{remedy}",
                work=work,
                needed=needed_bytes / 1e9,
                free=free_bytes / 1e9,
                remedy=remedy,
            )
        )

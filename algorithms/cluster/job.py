"""What happens on a worker."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from gettext import NullTranslations
from pathlib import Path
from typing import Any

import numpy as np
from distributed import get_worker
from distributed.protocol import deserialize_bytes

from ..parallel import DEFAULT_EXECUTOR, single_threaded_blas
from ..translation import CLIENT_CATALOGUE


def _fingerprint() -> str:
    """A hash of the methods' source. Two builds may differ and have the same version number."""
    sources = (path.read_text("utf-8") for path in Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(sorted(sources)).encode()).hexdigest()


FINGERPRINT = _fingerprint()


class OtherVersion(Exception):
    """The worker's Shelf Sea is not the client's."""


def require_version(fingerprint: str) -> None:
    if fingerprint != FINGERPRINT:
        raise OtherVersion


@dataclass(frozen=True)
class Arguments:
    """The arguments of one piece of work."""

    values: tuple[Any, ...]
    named: dict[str, Any]


class Job:
    """What many pieces have in common. A worker is sent it once, and calls it with each piece."""

    def __init__(
        self, fingerprint: str, catalogue: NullTranslations, packed_work: np.ndarray
    ) -> None:
        # Again, for a worker that joined after the client had looked.
        require_version(fingerprint)
        self._catalogue, self._size_bytes = catalogue, len(packed_work)
        self._work = deserialize_bytes(packed_work.data)

    def __sizeof__(self) -> int:
        """By this Dask judges whether it pays to move pieces, and so the job, to another worker."""
        return self._size_bytes

    def __call__(self, packed_arguments: np.ndarray) -> Any:
        # A context of its own, since the worker's threads serve other clients too.
        return copy_context().run(self._run, deserialize_bytes(packed_arguments.data))

    def _run(self, arguments: Arguments) -> Any:
        self._use_language()
        threads = ThreadPoolExecutor(get_worker().state.nthreads, initializer=self._use_language)
        with threads, single_threaded_blas():
            DEFAULT_EXECUTOR.set(threads)
            return self._work(*arguments.values, **arguments.named)

    def _use_language(self) -> None:
        CLIENT_CATALOGUE.set(self._catalogue)


@dataclass(frozen=True)
class PackedJob:
    """Unpacks as a `Job`."""

    catalogue: NullTranslations
    packed_work: np.ndarray

    def __reduce__(self) -> tuple[type[Job], tuple[Any, ...]]:
        return Job, (FINGERPRINT, self.catalogue, self.packed_work)


def cancellation() -> Callable[[], bool]:
    """Tells when nobody waits for this thread's piece: its client cancelled, or has gone."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return lambda: task.state == "cancelled"

"""Spreads independent pieces of work over an executor."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from .progress import SILENT, Progress

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_CORES = os.cpu_count() or 1
_CANCEL_POLL_SECONDS = 0.1


def slices(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into pieces of `size`.

    Piece sizes never depend on the number of threads, so results do not either.
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_pieces(
    work: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> Iterator[Result]:
    """Yield `work(piece)` for each piece in order; on a thread per core if no executor is given.

    Only a few pieces run ahead of the consumer, so waiting results take little memory.
    `work` must not itself wait on the same executor.

    >>> list(map_pieces(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    with ExitStack() as stack:
        stack.enter_context(single_threaded_blas())
        pool = executor or stack.enter_context(ThreadPoolExecutor(_CORES))
        submissions = (pool.submit(work, piece) for piece in pieces)
        running: deque[Future[Result]] = deque(islice(submissions, 2 * _CORES))
        try:
            for done in range(1, len(pieces) + 1):
                while not wait([running[0]], _CANCEL_POLL_SECONDS).done:
                    progress.check()
                progress.update(done / len(pieces))
                running.extend(islice(submissions, 1))
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


def fill_pieces(
    whole: np.ndarray,
    work: Callable[[Any], np.ndarray],
    pieces: Sequence[Any],
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> None:
    """Set `whole[piece] = work(piece)` for every piece, where pieces are indices of an array."""
    for piece, result in zip(pieces, map_pieces(work, pieces, progress, executor), strict=True):
        whole[piece] = result


_blas_lock = threading.Lock()
_blas_users = 0
_blas_limit = ExitStack()


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Stop BLAS's own threads from competing with ours.

    The limit holds for the whole process, so of several runs at once only the last lifts it.
    """
    global _blas_users
    with _blas_lock:
        if _blas_users == 0:
            _blas_limit.enter_context(_blas().limit(limits=1))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if _blas_users == 0:
                _blas_limit.close()

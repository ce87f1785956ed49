"""Spreads independent pieces of work over an executor."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from operator import length_hint
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from .errors import InputError
from .progress import SILENT, Progress

Piece = TypeVar("Piece")
Result = TypeVar("Result")

_CORES = os.cpu_count() or 1
_CANCEL_POLL_SECONDS = 0.1

DEFAULT_EXECUTOR: ContextVar[Executor | None] = ContextVar("default_executor", default=None)
"""Set on a cluster's worker, which may have been given only a few of its machine's cores."""


class RemoteExecutor(Executor):
    """Runs pieces in other processes, so work and pieces must hold nothing but plain data."""

    def pieces_ahead(self, are_large: bool) -> int:
        """How many to have under way, so that no worker is idle."""
        raise NotImplementedError

    def cancellation(self) -> Callable[[], Callable[[], bool]]:
        """A function for a piece to call on its worker, to get its `Progress.is_cancelled`."""
        raise NotImplementedError


def slices(length: int, size: int) -> list[slice]:
    """Cut `range(length)` into pieces of `size`.

    Piece sizes never depend on the number of threads, so results do not either.
    """
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_pieces(
    work: Callable[[Piece], Result],
    pieces: Iterable[Piece],
    progress: Progress = SILENT,
    executor: Executor | None = None,
    *,
    count: int = 0,
    are_large: bool = False,
) -> Iterator[Result]:
    """Yield `work(piece)` for each piece in order; on a thread per core if no executor is given.

    Only a few pieces run ahead of the consumer, so waiting results take little memory, and so do
    pieces that come from a generator. Give their `count` for the progress bar.
    `work` must not itself wait on the same executor.

    >>> list(map_pieces(abs, [-1, 2, -3]))
    [1, 2, 3]
    """
    count = count or length_hint(pieces)
    with ExitStack() as stack:
        stack.enter_context(single_threaded_blas())
        pool = executor or DEFAULT_EXECUTOR.get() or stack.enter_context(ThreadPoolExecutor(_CORES))
        # Not a generator, which would hold on to the last piece while the next is made.
        submissions = map(lambda piece: pool.submit(work, piece), pieces)  # noqa: C417
        running: deque[Future[Result]] = deque()

        def top_up() -> None:
            ahead = pool.pieces_ahead(are_large) if isinstance(pool, RemoteExecutor) else 2 * _CORES
            running.extend(islice(submissions, max(0, ahead - len(running))))

        try:
            top_up()
            done = 0
            while running:
                result = result_of(running[0], progress)
                running.popleft()
                done += 1
                if count:
                    progress.update(done / count)
                top_up()
                yield result
        finally:
            for future in running:
                future.cancel()


def result_of(future: Future[Result], progress: Progress) -> Result:
    """Wait for the future's result. Raises `Cancelled` if the run is cancelled meanwhile."""
    while not wait([future], _CANCEL_POLL_SECONDS).done:
        progress.check()
    progress.check()
    return future.result()


def in_background(work: Callable[[], Result], progress: Progress) -> Result:
    """For work that cannot be stopped midway. A cancelled run leaves it to end on its own."""
    future: Future[Result] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    # A pool's thread would keep a cancelled process from ending.
    threading.Thread(target=run, daemon=True).start()
    return result_of(future, progress)


def map_reporting(
    work: Callable[[Piece, Progress], Result],
    pieces: Iterable[Piece],
    progress: Progress = SILENT,
    executor: Executor | None = None,
    *,
    count: int = 0,
    are_large: bool = False,
) -> Iterator[Result]:
    """As `map_pieces`, for work that logs or is long enough to be cancelled midway.

    Each piece gets a `Progress` of its own, since the caller's cannot go to a cluster. Messages
    reach the caller's log in the order of the pieces.

    >>> list(map_reporting(lambda piece, own: own.warn(piece), "ab", Progress(warn=print)))
    a
    b
    [None, None]
    """
    if isinstance(executor, RemoteExecutor):
        logged = partial(_outcome, work, executor.cancellation())
    else:
        logged = partial(_outcome, work, lambda: progress.is_cancelled)
    for outcome in map_pieces(logged, pieces, progress, executor, count=count, are_large=are_large):
        for is_warning, message in outcome.messages:
            (progress.warn if is_warning else progress.inform)(message)
        if outcome.refusal:
            raise outcome.refusal
        yield outcome.result


@dataclass
class _Outcome:
    messages: list[tuple[bool, str]] = field(default_factory=list)
    result: Any = None
    refusal: InputError | None = None


def _outcome(
    work: Callable[[Piece, Progress], Any],
    cancellation: Callable[[], Callable[[], bool]],
    piece: Piece,
) -> _Outcome:
    outcome = _Outcome()
    progress = Progress(
        is_cancelled=cancellation(),
        inform=lambda message: outcome.messages.append((False, message)),
        warn=lambda message: outcome.messages.append((True, message)),
    )
    try:
        outcome.result = work(piece, progress)
    except InputError as error:
        outcome.refusal = error
    return outcome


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

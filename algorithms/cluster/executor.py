"""A Dask cluster as a `concurrent.futures.Executor`."""

import asyncio
import operator
import threading
from collections import Counter
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

import dask
import distributed
import numpy as np
from distributed.protocol import deserialize_bytes, serialize_bytes

from ..errors import InputError
from ..parallel import RemoteExecutor, result_of
from ..progress import SILENT, Progress
from ..translation import catalogue, tr
from .checks import explained, require_same_software
from .job import Arguments, PackedJob, cancellation

Result = TypeVar("Result")

CONNECT_SECONDS = 5.0
"""How long the scheduler has to answer, and then to show a first worker."""
RECOVERY_SECONDS = 60.0
"""How long a run waits for a scheduler that has gone silent, or for workers if all have left."""

_CLOSE_SECONDS = 1.0
_WATCH_SECONDS = 0.5
_LARGE_BYTES = 4_000_000


class Cluster(RemoteExecutor):
    """Connects to the scheduler at `address`. Use it in a `with` block, which disconnects.

    Everything is sent as tasks with packed arguments, so the scheduler needs no Shelf Sea and
    can repeat whatever a worker loses. The client is asynchronous, so any wait can be cancelled.
    """

    def __init__(self, address: str, progress: Progress = SILENT) -> None:
        self._address, self._progress = address, progress
        self.threads: dict[str, int] = {}
        """Of each worker that is there now, by its address."""
        self._under_way: Counter[str] = Counter()
        self._job: _SharedJob | None = None
        self._client: Any = None
        self._loop = asyncio.SelectorEventLoop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._serve, name="shelfsea-cluster", daemon=True)
        self._thread.start()
        try:
            result_of(self._start(self._connect()), progress)
        except BaseException:
            self.shutdown()
            raise

    def pieces_ahead(self, are_large: bool) -> int:
        """A large piece uses all of a worker's threads by itself."""
        return max(1, 2 * len(self.threads) if are_large else 4 * sum(self.threads.values()))

    def cancellation(self) -> Callable[[], Callable[[], bool]]:
        return cancellation

    def submit(self, fn: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Future[Result]:
        """For as long as `fn` stays the same object, it goes to each worker only once."""
        if self._job is None or self._job.work is not fn:
            self._job = _SharedJob(fn)
        piece = _packed(Arguments(args, kwargs))
        worker, task = result_of(self._start(self._send(self._job, piece)), self._progress)
        return self._start(self._fetch(worker, task))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Whatever is still under way is abandoned, and stops on the workers."""
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(self._closing.set)
        self._thread.join(_CLOSE_SECONDS if wait else 0)

    def _start(self, coroutine: Coroutine[Any, Any, Result]) -> Future[Result]:
        async def with_plain_errors() -> Result:
            with explained(self._address):
                return await coroutine

        return asyncio.run_coroutine_threadsafe(with_plain_errors(), self._loop)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())
            if self._client:
                with suppress(OSError):
                    runner.run(self._close())

    async def _close(self) -> None:
        await self._client.close(timeout=CONNECT_SECONDS)

    async def _connect(self) -> None:
        try:
            async with asyncio.timeout(CONNECT_SECONDS):
                self._client = distributed.Client(
                    self._address, asynchronous=True, set_as_default=False, name="shelfsea"
                )
                await self._client
        except Exception as error:  # Whatever answers there, if anything, can cause any error.
            raise InputError(
                tr(
                    "No Dask scheduler answers at {address} ({reason}). Give the address that "
                    "`dask scheduler` printed, such as tcp://host:8786, or leave SCHEDULER empty "
                    "to work on this machine.",
                    address=self._address,
                    reason=str(error).partition("\n")[0] or tr("timed out"),
                )
            ) from None
        await self._count_workers(CONNECT_SECONDS)
        async with asyncio.timeout(RECOVERY_SECONDS):
            await require_same_software(self._client)
        self._watch = asyncio.create_task(self._keep_watch())

    async def _keep_watch(self) -> None:
        """Ends only with the reason why the run cannot go on."""
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            await self._count_workers(RECOVERY_SECONDS)

    async def _count_workers(self, patience_seconds: float) -> None:
        deadline = self._loop.time() + patience_seconds
        while not (threads := await asyncio.wait_for(self._client.nthreads(), RECOVERY_SECONDS)):
            if self._loop.time() > deadline:
                raise InputError(
                    tr(
                        "The cluster at {address} has no workers. Start some with `dask worker "
                        "{address}`, or leave SCHEDULER empty to work on this machine.",
                        address=self._address,
                    )
                )
            await asyncio.sleep(_WATCH_SECONDS)
        self.threads = threads

    async def _send(self, job: "_SharedJob", piece: np.ndarray) -> tuple[str, distributed.Future]:
        """To the least busy worker. Dask would heap the pieces on the first that has the job."""
        if self._watch.done():
            self._watch.result()
        worker = min(self.threads, key=lambda name: self._under_way[name] / self.threads[name])
        self._under_way[worker] += 1
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
            task = _task(self._client, worker, operator.call, job.on(self._client, worker), piece)
        if len(piece) > _LARGE_BYTES:
            # Else pieces would pile up here when the network is slower than the disk.
            await self._watched(self._arrival(task))
        return worker, task

    async def _arrival(self, task: distributed.Future) -> None:
        ask = self._client.scheduler.get_task_status
        while not (task.done() or (await ask(keys=[task.key]))[task.key]):
            await asyncio.sleep(0.02)

    async def _fetch(self, worker: str, task: distributed.Future) -> Any:
        try:
            return await self._watched(task.result())
        finally:
            self._under_way[worker] -= 1
            task.release()

    async def _watched(self, coroutine: Coroutine[Any, Any, Result]) -> Result:
        waiting = asyncio.create_task(coroutine)
        try:
            await asyncio.wait([waiting, self._watch], return_when=asyncio.FIRST_COMPLETED)
            if not waiting.done():
                self._watch.result()
            return waiting.result()
        finally:
            waiting.cancel()


class _SharedJob:
    """Each worker unpacks a copy of its own, since Dask soon drops the replicas of a shared one."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.work = work
        self._packed: Any = _packed(PackedJob(catalogue(), _packed(work)))
        self._copies: dict[str, distributed.Future] = {}

    def on(self, client: distributed.Client, worker: str) -> distributed.Future:
        if not self._copies:
            self._packed = _task(client, worker, np.asarray, self._packed)
        if worker not in self._copies:
            self._copies[worker] = _task(client, worker, deserialize_bytes, self._packed)
        return self._copies[worker]


def _task(
    client: distributed.Client, worker: str, function: Callable[..., Any], *arguments: Any
) -> distributed.Future:
    # When a worker is lost, Dask calls off pieces and resumes them; one may have stopped by then.
    return client.submit(
        function, *arguments, pure=False, workers=[worker], allow_other_workers=True, retries=1
    )


def _packed(value: object) -> np.ndarray:
    """Bytes, as an array because Dask passes arrays on without copying them."""
    # A worker may lack the compressor that Dask would choose here.
    return np.frombuffer(serialize_bytes(value, compression=False, on_error="raise"), np.uint8)

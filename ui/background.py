"""Keeps slow work off the main thread, for widgets that wait for one answer at a time."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import Any

from qgis.PyQt.QtCore import QObject, pyqtSignal

from ..algorithms.errors import Cancelled, InputError
from ..algorithms.progress import Progress


class Background(QObject):
    """New work cancels the old. The signals arrive on the main thread."""

    progressed = pyqtSignal(int)
    finished = pyqtSignal(object)
    failed = pyqtSignal(str)
    _ended = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        # Python's own thread: pyproj crashes on the ones that QGIS's task manager reuses.
        self._thread = ThreadPoolExecutor(1)
        self._cancelled = Event()
        self._ended.connect(self._report)

    def start(self, work: Callable[[Progress], Any]) -> None:
        self.cancel()
        cancelled = self._cancelled = Event()
        progress = Progress(lambda share: self.progressed.emit(int(100 * share)), cancelled.is_set)
        future = self._thread.submit(lambda: None if cancelled.is_set() else work(progress))
        future.add_done_callback(lambda done: self._ended.emit(done, cancelled))

    def cancel(self) -> None:
        self._cancelled.set()

    def _report(self, done: Future, cancelled: Event) -> None:
        error = done.exception()
        if cancelled.is_set() or isinstance(error, Cancelled):
            return
        if error is None:
            self.finished.emit(done.result())
            return
        self.failed.emit(str(error))
        if not isinstance(error, InputError | OSError | ImportError):
            raise error

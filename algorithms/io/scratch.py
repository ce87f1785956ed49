"""Hidden folders in which outputs are written, and the clearing of those that a killed run left."""

import secrets
import shutil
import socket
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path


class Scratch:
    """A folder in `parent`. Results go to `new`, and the files that they replace to `old`.

    Its name tells which machine made it. A lock, which ends with the process, tells that it is in
    use: a process number would not, since numbers are reused and a sandbox has its own.
    """

    def __init__(self, parent: Path) -> None:
        # Not mkdtemp: on Windows, files from its private folder stay unreadable for colleagues.
        self.path = parent / f"{_prefix()}{secrets.token_hex(4)}"
        self.new, self.old = self.path / "new", self.path / "old"
        self.path.mkdir()
        self._lock: sqlite3.Connection | None = None
        # On a drive without locks the run goes on, and no other run can lock the folder either.
        with suppress(sqlite3.Error):
            self._lock = _lock(self.path)
        try:
            self.new.mkdir()
        except OSError:
            self.remove()
            raise

    def remove(self) -> None:
        if self._lock:
            self._lock.close()
        shutil.rmtree(self.path, ignore_errors=True)


def clear_abandoned(parent: Path) -> None:
    """Only this machine's folders, since a shared drive may not show another machine's locks."""
    for folder in parent.glob(f"{_prefix()}*"):
        # `new` is made after the lock is taken, so a run that is just starting has none.
        if (folder / "new").is_dir():
            with suppress(sqlite3.Error, OSError):
                with closing(_lock(folder)):
                    _restore_replaced_files(folder)
                shutil.rmtree(folder)


def _restore_replaced_files(folder: Path) -> None:
    """A run that was killed while it moved its files may hold the only copy of earlier ones."""
    if any((folder / "new").iterdir()):
        for earlier in folder.glob("old/*"):
            if not (folder.parent / earlier.name).exists():
                earlier.rename(folder.parent / earlier.name)


def _prefix() -> str:
    return f".shelfsea-{zlib.crc32(socket.gethostname().encode()):08x}-"


def _lock(folder: Path) -> sqlite3.Connection:
    """SQLite's lock is the one in the standard library that works alike on every platform."""
    lock = sqlite3.connect(folder / "lock", timeout=0, check_same_thread=False)
    try:
        lock.executescript("pragma journal_mode = off; begin exclusive")
    except sqlite3.Error:
        lock.close()
        raise
    return lock

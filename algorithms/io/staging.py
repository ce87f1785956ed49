"""All-or-nothing outputs: files are written aside, and moved into place together at the end."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ..errors import InputError
from ..translation import tr
from .scratch import Scratch, clear_abandoned

# What GDAL and SQLite keep beside a file. Left there, these would describe the file's predecessor.
_STALE_SUFFIXES = (".aux.xml", ".ovr", "-wal", "-shm")
_STALE_SIBLINGS = {".csv": (".csvt",), ".gml": (".gfs",), ".shp": (".qix", ".sbn", ".sbx")}
_SPARE_BYTES = 65_536
_SECONDS_FOR_BUSY_FILE = 3


class Staging:
    """Use as a context manager; whatever is not committed by its end is thrown away."""

    def __init__(self) -> None:
        self._homes: dict[Scratch, Path] = {}

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, *_: object) -> None:
        for scratch in self._homes:
            scratch.remove()

    def file(self, destination: Path) -> Path:
        """Where to write `destination`. Files written beside it, such as a style, go with it."""
        if destination.is_dir():
            raise InputError(tr("{path} is a folder. Give the name of a file.", path=destination))
        return self._scratch(destination, destination.parent, destination.parent) / destination.name

    def aside(self, destination: Path) -> Path:
        """A folder beside `destination`, whose files are not moved into place."""
        return self.file(destination).parent.parent

    def folder(self, destination: Path) -> Path:
        """Where to write the files of the folder `destination`, which need not exist yet."""
        existing = next(path for path in (destination, *destination.parents) if path.exists())
        return self._scratch(destination, existing, destination)

    def destinations(self) -> list[Path]:
        """Where the files that are written so far will go."""
        return [home / new.name for at, home in self._homes.items() for new in at.new.iterdir()]

    def require_room(self) -> None:
        """GDAL does not report a disk that fills as it closes a file; the file then cannot grow."""
        for scratch, home in self._homes.items():
            for path in scratch.new.iterdir():
                size = path.stat().st_size
                try:
                    with path.open("ab") as file:
                        file.write(bytes(_SPARE_BYTES))
                        file.truncate(size)
                except OSError as error:
                    raise unwritten(home / path.name, error.strerror) from error

    def commit(self, last_step: Callable[[], None] = lambda: None) -> None:
        """Move everything into place; if a move or `last_step` fails, put back what was there."""
        self.require_room()
        moves = []
        for scratch, home in self._homes.items():
            new_files = sorted(scratch.new.iterdir())
            old_names = {name for new in new_files for name in _replaced_by(new)}
            moves += [(home / name, scratch.old / name) for name in old_names]
            moves += [(new, home / new.name) for new in new_files]
        with ExitStack() as undo:
            for source, target in moves:
                if source.is_file():
                    _move(source, target)
                    undo.callback(_move, target, source)
            last_step()
            undo.pop_all()

    def _scratch(self, destination: Path, near: Path, home: Path) -> Path:
        # On the destination's own disk, where a move is instant and cannot run out of space.
        try:
            if all(near != other.path.parent for other in self._homes):
                clear_abandoned(near)
            scratch = Scratch(near)
        except OSError as error:
            raise InputError(
                tr(
                    "{path} cannot be written: {reason}. Choose a folder that exists and that you "
                    "may write to.",
                    path=destination,
                    reason=error.strerror,
                )
            ) from error
        self._homes[scratch] = home
        return scratch.new


def unwritten(name: object, reason: object) -> InputError:
    return InputError(
        tr(
            "{name} could not be written. Check that its disk has room, and that no other "
            "program has it open. The reason given: {reason}",
            name=name,
            reason=reason,
        )
    )


def is_replaceable(path: Path) -> bool:
    """Windows moves no file that a program has open, not even to its own name."""
    try:
        if path.is_file():
            path.replace(path)
    except PermissionError:
        return False
    return True


def require_replaceable(path: Path) -> None:
    if path.is_file():
        _move(path, path)


def _replaced_by(new: Path) -> list[str]:
    siblings = [new.stem + end for end in _STALE_SIBLINGS.get(new.suffix.lower(), ())]
    return [new.name + end for end in ("", *_STALE_SUFFIXES)] + siblings


def _move(source: Path, target: Path) -> None:
    """A virus scanner, or a map that is being drawn, holds a file for a moment: so try again."""
    deadline = time.monotonic() + _SECONDS_FOR_BUSY_FILE
    while True:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
        except OSError as error:
            if not isinstance(error, PermissionError) or time.monotonic() > deadline:
                raise InputError(
                    tr(
                        "{name} cannot be replaced: {reason}. Close it in other programs.",
                        name=target.name,
                        reason=error.strerror,
                    )
                ) from error
            time.sleep(0.1)
        else:
            return

"""All-or-nothing outputs: files are written aside, and moved into place together at the end."""

import shutil
import tempfile
from pathlib import Path

from ..errors import InputError
from ..translation import tr

# What GDAL and SQLite keep beside a file. Left there, these would describe the file's predecessor.
_STALE_SUFFIXES = (".aux.xml", ".ovr", "-wal", "-shm")


class Staging:
    """Use as a context manager; whatever is not committed by its end is thrown away."""

    def __init__(self) -> None:
        self._homes: dict[Path, Path] = {}

    def __enter__(self) -> "Staging":
        return self

    def __exit__(self, *_: object) -> None:
        for scratch in self._homes:
            shutil.rmtree(scratch, ignore_errors=True)

    def file(self, destination: Path) -> Path:
        """Where to write `destination`. Files written beside it, such as a style, go with it."""
        if destination.is_dir():
            raise InputError(tr("{path} is a folder. Give the name of a file.", path=destination))
        return self._scratch(destination, destination.parent, destination.parent) / destination.name

    def folder(self, destination: Path) -> Path:
        """Where to write the files of the folder `destination`, which need not exist yet."""
        existing = next(path for path in (destination, *destination.parents) if path.exists())
        return self._scratch(destination, existing, destination)

    def commit(self) -> None:
        """Move everything into place; if a move fails, put back all that was there before."""
        moves = []
        for scratch, home in self._homes.items():
            new_files = sorted((scratch / "new").iterdir())
            old_names = {new.name + end for new in new_files for end in ("", *_STALE_SUFFIXES)}
            moves += [(home / name, scratch / "old" / name) for name in old_names]
            moves += [(new, home / new.name) for new in new_files]
        done = []
        try:
            for source, target in moves:
                if source.is_file():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    source.replace(target)
                    done.append((source, target))
        except OSError as error:
            for earlier, later in reversed(done):
                later.replace(earlier)
            raise InputError(
                tr(
                    "{name} cannot be replaced: {reason}. Close it in other programs.",
                    name=target.name,
                    reason=error.strerror,
                )
            ) from error

    def _scratch(self, destination: Path, near: Path, home: Path) -> Path:
        # On the destination's own disk, where a move is instant and cannot run out of space.
        try:
            scratch = Path(tempfile.mkdtemp(prefix=".shelfsea-", dir=near))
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
        (scratch / "new").mkdir()
        return scratch / "new"

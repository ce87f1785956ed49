"""The job of a function that a script calls. Its outputs are the files that its keywords name."""

import logging
import sqlite3
from collections.abc import Iterable
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ..algorithms.errors import InputError, listing
from ..algorithms.io.staging import Staging, unwritten
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .job import Job, as_list
from .keywords import FOLDER, Keywords, keywords_in

if TYPE_CHECKING:
    import pandas as pd

_LOG = logging.getLogger("shelfsea")
# Reports are passed on, and must not name a cluster.
_UNRECORDED = ("progress", "executor", "job", "scheduler")


class ScriptJob(Job):
    def __init__(self, given: Keywords) -> None:
        super().__init__(
            given.progress or Progress(inform=_LOG.info, warn=_LOG.warning), given.executor
        )
        kind: type = type(given)
        keywords = keywords_in(kind).values()
        self._inputs = {k.name: getattr(given, k.name) for k in keywords if not k.is_output}
        self._outputs = {k.name: getattr(given, k.name) for k in keywords if k.is_output}
        self._destinations = {
            name: Path(value).expanduser().absolute()
            for name, value in self._outputs.items()
            if isinstance(value, str | PathLike) and value
        }
        self._endings = {k.name: k.endings for k in keywords if k.is_output}
        self._staging = Staging()
        self._staged: dict[str, Path] = {}

    def __enter__(self) -> Self:
        """Every destination is tried before the long work starts."""
        with ExitStack() as stack:
            staging = stack.enter_context(self._staging)
            for name, path in self._destinations.items():
                self._require_usable(name, path)
                stage = staging.folder if self._endings[name] == FOLDER else staging.file
                self._staged[name] = stage(path)
            self._cleanup.push(stack.pop_all())
        return self

    def wants(self, *outputs: str) -> bool:
        return any(name == "output" or bool(self._outputs[name]) for name in outputs)

    def staged(self, output: str) -> Path | None:
        return self._staged.get(output)

    def destination(self, output: str) -> Path:
        return self._destinations[output]

    def protect(self, inputs: Iterable[str]) -> None:
        existing = {name: path for name, path in self._destinations.items() if path.exists()}
        for given in inputs if existing else ():
            file = Path(given.partition("|")[0]).expanduser()
            for name, path in existing.items():
                if file.exists() and file.samefile(path):
                    raise replaces_input(name.upper(), path)

    def save(self, **tables: "pd.DataFrame | None") -> None:
        from ..algorithms.io.tables.writer import write_table

        for name, table in tables.items():
            if table is not None and (path := self.staged(name)):
                if path.suffix.lower() == ".gpkg" and self.destination(name).exists():
                    _copy_geopackage(self.destination(name), path)  # Its other layers stay.
                write_table(path, table)

    def settings(self) -> list[tuple[str, str]]:
        return [
            (name, listing(map(_shown, entries)))
            for name, value in self._inputs.items()
            if name not in _UNRECORDED and (entries := as_list(value)) and not _is_blank(value)
        ]

    def deliver(self) -> None:
        self.progress.update(1)
        self._staging.commit()

    def _require_usable(self, name: str, path: Path) -> None:
        if [other.resolve() for other in self._destinations.values()].count(path.resolve()) > 1:
            raise InputError(
                tr("Two outputs are both named {path}. Give each its own name.", path=path)
            )
        endings = self._endings[name]
        if endings not in (FOLDER, ()) and path.suffix.lower() not in endings:
            raise InputError(
                tr("{path} must end in one of: {endings}.", path=path, endings=listing(endings))
            )


def _copy_geopackage(source: Path, target: Path) -> None:
    """Through SQLite, since the saved edits of an open file may still be in its journal."""
    try:
        with closing(sqlite3.connect(source)) as database:
            database.execute("VACUUM INTO ?", [str(target)])
    except sqlite3.Error as error:
        raise unwritten(source, error) from error


def replaces_input(name: str, path: object) -> InputError:
    return InputError(
        tr(
            "{name} would replace {path}, which is an input. Choose another name.",
            name=name,
            path=path,
        )
    )


def _is_blank(value: Any) -> bool:
    return isinstance(value, str) and not value


def _shown(value: Any) -> str:
    """A file without its folder, and an object by its name or its type."""
    if isinstance(value, PathLike) or (isinstance(value, str) and Path(value).anchor):
        return Path(value).name
    if isinstance(value, str | int | float):
        return str(value)
    name = getattr(value, "name", None)
    return name if isinstance(name, str) else type(value).__name__

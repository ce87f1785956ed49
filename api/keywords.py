"""The keywords of a function, whose defaults, limits and choices the Toolbox takes from here.

This module, and the top of each module that declares keywords, must import no heavy library: QGIS
loads them all when it starts.
"""

import re
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import MISSING, Field, dataclass, field, fields
from functools import cache
from inspect import cleandoc
from numbers import Real
from os import PathLike
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeAlias,
    Union,
    dataclass_transform,
    get_args,
    get_origin,
)

from ..algorithms.errors import InputError, listing
from ..algorithms.progress import Progress
from ..algorithms.translation import tr

if TYPE_CHECKING:
    import pandas as pd
    import shapely
    import xarray as xr

    from ..algorithms.io.tables import Table
    from ..algorithms.raster import Raster
    from .job import Job

TableLike: TypeAlias = "str | PathLike[str] | pd.DataFrame | xr.Dataset | shapely.Geometry | Table"
RasterLike: TypeAlias = "str | PathLike[str] | xr.DataArray | xr.Dataset | Raster"

FOLDER = ("/",)
# Each is a file to write; or True for the result alone; or False to skip the work that it costs.
_Destination: TypeAlias = str | PathLike[str] | bool
RasterOutput = Annotated[_Destination, (".tif", ".tiff")]
TableOutput = Annotated[_Destination, (".csv", ".gpkg")]
PdfOutput = Annotated[_Destination, (".pdf",)]
FileOutput = Annotated[_Destination, ()]
FolderOutput = Annotated[_Destination, FOLDER]

_ENTRY = re.compile(r"^(\w+): (.*(?:\n +.*)*)", re.MULTILINE)


class Limits(NamedTuple):
    """Of a number, both included."""

    least: float
    most: float = 1e9


Seed = Annotated[int, Limits(0, 2**31 - 1)]


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(field,))
class FrozenDataclass:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)


class Keywords(FrozenDataclass):
    """A subclass adds fields, and explains each in its docstring as this one does.

    progress: Takes the share done and the messages, and can cancel. By default, messages go to
        the logger `shelfsea`.
    executor: Any `concurrent.futures.Executor` of threads. By default there is one per core.
    job: For a program such as QGIS, which takes over the progress, the threads and the files.
    """

    progress: Progress | None = None
    executor: Executor | None = None
    job: "Job | None" = None


class SeedKeywords(Keywords):
    """seed: The same seed gives the same result, with any number of threads."""

    seed: Seed = 0


class ClusterKeywords(Keywords):
    """scheduler: The address of a Dask scheduler, whose workers then share the work."""

    scheduler: str = ""


class ReportKeywords(Keywords):
    """output_report: An HTML file for the page that `report()` gives."""

    output_report: FileOutput = True


@dataclass(frozen=True)
class Keyword:
    """One field of a `Keywords`. `kind` is its type, or that of each entry if it `is_list`."""

    name: str
    default: Any
    kind: Any
    is_list: bool
    limits: Limits | None
    endings: tuple[str, ...]
    """Of the files that an output can be written to; none if any will do."""

    @classmethod
    def of(cls, declared: Field) -> "Keyword":
        kind: Any = declared.type
        note, is_list = (), False
        while (origin := get_origin(kind)) in (Annotated, Sequence, Union, UnionType):
            inner = [part for part in get_args(kind) if part is not NoneType]
            if origin in (Union, UnionType) and len(inner) > 1:
                break
            note = inner[1] if origin is Annotated else note
            kind, is_list = inner[0], is_list or origin is Sequence
        limits, endings = (note, ()) if isinstance(note, Limits) else (None, note)
        return cls(declared.name, declared.default, kind, is_list, limits, endings)

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    @property
    def is_output(self) -> bool:
        return self.kind == _Destination

    @property
    def choices(self) -> tuple[str, ...]:
        """In the order of the Toolbox, whose scripts give them by number."""
        return get_args(self.kind) if get_origin(self.kind) is Literal else ()

    def checked(self, value: Any) -> Any:
        """None stands for the default, and a single value for a list of one."""
        if value is None and self.is_required:
            raise InputError(tr("{name} must be given.", name=self.name.upper()))
        if value is None or value is self.default:
            return self.default
        if self.kind not in (str, int, float, bool) and not self.choices:
            return value
        if not self.is_list:
            return self._checked_entry(value)
        is_single = isinstance(value, str) or not isinstance(value, Iterable)
        return tuple(dict.fromkeys(map(self._checked_entry, [value] if is_single else value)))

    def _checked_entry(self, value: Any) -> Any:
        if self.kind is str:
            return str(value)
        if self.choices:
            is_valid, remedy = value in self.choices, listing(self.choices)
        elif self.kind is bool:
            is_valid, remedy = value in (True, False), "True, False"
        else:
            return self._checked_number(value)
        if not is_valid:
            raise InputError(
                tr(
                    "{name} cannot be {value}. Choose from: {choices}.",
                    name=self.name.upper(),
                    value=repr(value),
                    choices=remedy,
                )
            )
        return value

    def _checked_number(self, value: Any) -> float:
        least, most = self.limits or (-float("inf"), float("inf"))
        shown = {"name": self.name.upper(), "value": repr(value), "least": least, "most": most}
        if not isinstance(value, Real) or (self.kind is int and float(value) % 1):
            if self.kind is int:
                raise InputError(tr("{name} cannot be {value}. Give a whole number.", **shown))
            raise InputError(tr("{name} cannot be {value}. Give a number.", **shown))
        if not least <= float(value) <= most:
            raise InputError(
                tr("{name} cannot be {value}. Give a number from {least:g} to {most:g}.", **shown)
            )
        return self.kind(value)


@cache
def keywords_in(declared: Any) -> dict[str, Keyword]:
    """By name: the inputs, then the outputs, then those that every function has."""
    common = {each.name for each in fields(Keywords)}
    found = [Keyword.of(each) for each in fields(declared)]
    found.sort(key=lambda k: (k.name in common, k.is_output, k.name == "output_report"))
    return {keyword.name: keyword for keyword in found}


def explanations(declared: type) -> dict[str, str]:
    """The `name: text` entries in the docstrings of a class and of its bases."""
    return {
        name: " ".join(text.split())
        for base in reversed(declared.__mro__[:-1])
        for name, text in _ENTRY.findall(cleandoc(base.__doc__ or ""))
    }

"""What every function gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from ..algorithms.io.staging import Staging
from ..algorithms.progress import SILENT, Progress
from .keywords import FrozenDataclass

if TYPE_CHECKING:
    import geopandas as gpd
    import pandas as pd

    from ..reports.layout import Report

Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Log:
    """`choices` were made for the user, and `warnings` say what was left out."""

    settings: Sequence[tuple[str, str]]
    choices: Sequence[str]
    warnings: Sequence[str]
    make_report: "Callable[[], Report]"

    def page(self, progress: Progress = SILENT) -> str:
        from ..reports.layout import render

        return render(self.make_report(), self.settings, self.choices, self.warnings, progress)


class Result(FrozenDataclass):
    """A subclass adds fields, and explains each in its docstring as this one does.

    log: The run's `settings`, the `choices` that were made for you, and its `warnings`.
    """

    log: Log

    def report(self, path: str | PathLike[str] | None = None) -> str:
        """The report as one HTML page, which is also written to `path` if that is given."""
        page = self.log.page()
        if path is not None:
            with Staging() as staging:
                staging.file(Path(path).absolute()).write_text(page, encoding="utf-8")
                staging.commit()
        return page

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {', '.join(each.name for each in fields(self))}>"


class Lazy(Generic[Value]):
    """A field that is given as a function, which is called when the field is first read.

    It is for what the Toolbox does not need, such as an xarray view of a file.
    """

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, result: Result, make: Callable[[], Value]) -> None:
        vars(result)[self._name] = cache(make)

    def __get__(self, result: Any, owner: type) -> Value:
        if result is None:  # So that the dataclass gives the field no default.
            raise AttributeError(self._name)
        return vars(result)[self._name]()


def as_features(table: "pd.DataFrame", crs: str) -> "gpd.GeoDataFrame":
    """From a table whose `geometry` column holds Shapely geometries in `crs`, if that is known."""
    import geopandas as gpd

    table = table.reset_index(drop=True)
    shapes = gpd.GeoSeries(table["geometry"].to_numpy(object), crs=crs or None)
    return gpd.GeoDataFrame(table.drop(columns="geometry"), geometry=shapes)


def plain_report(title: str) -> "Callable[[], Report]":
    """For work that has no figures: its page holds the settings and the log."""

    def report() -> "Report":
        from ..reports.layout import Report

        return Report(title, "", [], "")

    return report

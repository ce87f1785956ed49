"""The input of `api.stations`: the fields to explain, and where stations are and may go."""

from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ...algorithms.disk import is_on_disk
from ...algorithms.errors import InputError, listing
from ...algorithms.grids.frame import LON_LAT
from ...algorithms.grids.grid import Grid
from ...algorithms.grids.masks import cells_inside
from ...algorithms.io.sample_tables import (
    coordinate_fields,
    point_coordinates,
    refuse_split_degrees,
)
from ...algorithms.io.tables import Table
from ...algorithms.memory import require_memory
from ...algorithms.networks.correlation import Standardised
from ...algorithms.networks.neighbourhood import nearest_sea
from ...algorithms.networks.variables import unchanged
from ...algorithms.positions import parse_positions
from ...algorithms.progress import Progress
from ...algorithms.stations.fields import Field
from ...algorithms.stations.search import Sites
from ...algorithms.translation import tr
from ..job import Job
from ..keywords import TableLike
from .anomaly_input import AnomalyInput

if TYPE_CHECKING:
    from .stations import _Keywords

_NAME_FIELDS = ("name", "station", "id")


@dataclass(frozen=True, eq=False)
class StationInput:
    """`existing` has the `name`, `longitude` and `latitude` of each of `sites.existing`."""

    source: AnomalyInput
    fields: list[Field]
    sites: Sites
    existing: pd.DataFrame

    @classmethod
    def of(cls, given: "_Keywords", job: Job, progress: Progress) -> "StationInput":
        opening, working = progress.split(1, 19)
        cluster = job.cluster(given.scheduler)
        source = AnomalyInput(given, job, opening)
        grid, errors = source.grid, _errors(given, [cube.name for cube in source.cubes])
        matters, allowed = (_cells_in(area, job, grid) for area in (given.area, given.allowed))
        table = None if given.existing is None else job.table_from(given.existing)
        existing = _positions(table)
        fields: list[Field] = []
        for series in source.variables(working, cluster).analyse_values(unchanged):
            if not fields:
                _require_room(series, len(source.cubes))
            method = source.method_for(series)
            fields.append(Field.of(series, method, matters, given.standardise, errors[series.name]))
        sea = reduce(np.union1d, [field.series.cells for field in fields])
        cells, existing = _at_sea(existing, grid, sea, job.progress)
        if table and existing.empty:
            raise InputError(
                tr(
                    "No station of {table} is in the sea that is analysed. Check that it holds "
                    "points, or fields of longitude and latitude, and check its CRS.",
                    table=table.name,
                )
            )
        free = sea if allowed is None else np.intersect1d(sea, allowed)
        return cls(source, fields, Sites.of(grid.positions, cells, free), existing)


def _errors(given: "_Keywords", names: list[str]) -> dict[str, float]:
    """From entries such as "sst=0.1". A number alone is for all the other variables."""
    errors, known = {"": 0.0}, {name.lower() for name in ("", *names)}
    for entry in given.error:
        name, _, number = (part.strip().lower() for part in entry.rpartition("="))
        error = float(pd.to_numeric(number, errors="coerce"))
        is_repeated = not name and sum("=" not in other for other in given.error) > 1
        if name not in known or is_repeated or not 0 <= error < np.inf:
            raise InputError(
                tr(
                    'ERROR is "{text}". Give one standard deviation, such as 0.1, or one for each '
                    "variable, such as {name}=0.1, separated by commas.",
                    text=", ".join(given.error),
                    name=names[0],
                )
            )
        errors[name] = error
    return {name: errors.get(name.lower(), errors[""]) for name in names}


def _cells_in(polygons: "TableLike | None", job: Job, grid: Grid) -> np.ndarray | None:
    return None if polygons is None else cells_inside(grid, job.table_from(polygons).area(LON_LAT))


def _positions(table: Table | None) -> pd.DataFrame:
    """A station without a name has the number of its row."""
    if table is None:
        return pd.DataFrame({"name": [], "longitude": [], "latitude": []})
    if table.geometry is None and (columns := coordinate_fields(table.fields)):
        lon, lat = xy = parse_positions(*(table.rows[column] for column in columns))
        refuse_split_degrees(table.rows, xy, table.name)
    else:
        lon, lat = point_coordinates(table.geometries_in(LON_LAT))
    names = pd.Series(range(1, len(lon) + 1)).astype("string")
    if named := [f for usual in _NAME_FIELDS for f in table.fields if f.lower() == usual]:
        names = table.rows[named[0]].astype("string").fillna(names)
    return pd.DataFrame({"name": names.astype(object), "longitude": lon, "latitude": lat})


def _at_sea(
    stations: pd.DataFrame, grid: Grid, sea: np.ndarray, progress: Progress
) -> tuple[np.ndarray, pd.DataFrame]:
    """The cell of each station that lies in the sea or just ashore, and those stations."""
    cells = np.full(len(stations), -1)
    for row, (lon, lat) in enumerate(zip(stations.longitude, stations.latitude, strict=True)):
        progress.check()
        if abs(lon) <= 360 and abs(lat) <= 90:
            node, _, is_near = nearest_sea(grid, sea, lon, lat)
            cells[row] = sea[node] if is_near else -1
    if (cells < 0).any():
        progress.warn(
            tr(
                "These stations have no position in the sea that is analysed, and are left out: "
                "{names}.",
                names=listing(stations.name[cells < 0]),
            )
        )
    return cells[cells >= 0], stations[cells >= 0]


def _require_room(first: Standardised, variables: int) -> None:
    """Stations are chosen for all the variables at once, so all are held."""
    if variables > 1 and not is_on_disk(first.rows):
        require_memory(
            variables * first.rows.nbytes,
            tr("Choosing stations for {count} variables", count=variables),
            tr("Name fewer in VARIABLES, or narrow the run with START, END and MASK."),
        )

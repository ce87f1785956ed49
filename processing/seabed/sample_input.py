"""Reads the samples and their predictors, for training and for choosing predictors."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import shapely
from qgis.core import Qgis

from ...algorithms.errors import InputError, listing
from ...algorithms.io import predictors, sample_tables
from ...algorithms.io.tables import parse_numbers
from ...algorithms.progress import Progress
from ...algorithms.sediment.places import Places
from ...algorithms.sediment.samples import (
    count_reasons,
    read_compositions,
    uneven_reason,
    warn_of_left_out,
)
from ...algorithms.sediment.survey import Predictor, Survey, encode, join_repeats
from ...algorithms.translation import tr
from ...ui.styles.vectors import Plain
from ..features import GEOMETRY
from .raster_input import choose_grid, read_bands

if TYPE_CHECKING:
    from ...ui.styles import Style
    from ..run import Run


class SampleInput:
    """`survey` holds the rows of the table that are usable; the rest go to OUTPUT_LEFT_OUT."""

    def __init__(self, run: "Run", progress: Progress) -> None:
        self._run, self._table = run, run.tables("INPUT")[0]
        parts = [run.fields(name) for name in ("MUD", "SAND", "GRAVEL")]
        self._fields, station = run.fields("PREDICTOR_FIELDS"), run.fields("STATION_FIELD")
        self._read_predictor_names([field for part in parts for field in part])
        self.grid = choose_grid(run, self.bands) if self.bands else None

        xy_fields = run.fields("XY_FIELDS")
        if not xy_fields and self._table.source.wkbType() == Qgis.WkbType.NoGeometry:
            xy_fields = sample_tables.coordinate_fields(self._table.fields.names())
        wanted = [*parts[0], *parts[1], *parts[2], *self._fields, *station, *xy_fields]
        every = self._table.fields.names() if run.outputs.wants("OUTPUT_LEFT_OUT") else []
        self._rows = run.read(self._table, [*every, *wanted], "")
        found = read_compositions(
            self._rows, parts[0], parts[1], parts[2], self._table.name, progress
        )
        self._reasons = found.reasons
        self._require_whole_samples()
        self._places = self._locate(xy_fields)

        cells = self._places.snapped(self.grid) if self._places and self.grid else self._places
        values = self._read_values(cells, progress)
        self.used = np.flatnonzero(self._reasons == "")
        labels = [self._rows[field].replace("", None).to_numpy()[self.used] for field in station]
        plane_km = None
        if cells and self._places:
            labels.append((cells.x + 1j * cells.y)[self.used])
            plane_km = self._places.chosen(self.used).on_plane_km()
        columns = {name: values[name][self.used] for name in sorted(values)}
        described = [
            Predictor.categorical(name, column) if name in self._categorical else Predictor(name)
            for name, column in columns.items()
        ]
        stations = join_repeats(len(self.used), *labels)
        design = encode(described, list(columns.values()))
        self.survey = Survey(described, design, found.percent[self.used].T, stations, plane_km)
        self._account()

    def hand_over(
        self, output: str, rows: np.ndarray, table: pd.DataFrame, title: str, style: "Style"
    ) -> None:
        """Give `table` to an output, as points at `rows` if the samples have positions."""
        if self._places is None:
            self._run.outputs.table(output, table, title)
            return
        at = self._places.chosen(rows)
        points = np.where(np.isnan(at.x + at.y), None, shapely.points(at.x, at.y))
        table = table.assign(**{GEOMETRY: points})
        self._run.outputs.table(output, table, title, style, Qgis.WkbType.Point, at.crs)

    def _read_predictor_names(self, grain_fields: list[str]) -> None:
        bands = read_bands(self._run, "PREDICTORS")
        names = [*(band.name for band in bands), *self._fields]
        if not names:
            raise InputError(tr("Choose predictor rasters, predictor fields, or both."))
        predictors.require_distinct(names)
        if both := [field for field in self._fields if field in grain_fields]:
            raise InputError(
                tr("{name} is a grain size, so it cannot also be a predictor.", name=both[0])
            )
        self._categorical = set(self._run.words("CATEGORICAL"))
        if unknown := self._categorical.difference(names):
            raise InputError(
                tr(
                    "{name} is given as categorical but is not a predictor. Choose from: {names}.",
                    name=min(unknown),
                    names=listing(names, 60),
                )
            )
        for band in bands:
            if band.is_categorical:
                self._categorical.add(band.name)
                self._run.progress.inform(
                    tr("{name} is a raster of classes, so it is categorical.", name=band.name)
                )
        self.bands = [replace(b, is_categorical=b.name in self._categorical) for b in bands]

    def _locate(self, xy_fields: list[str]) -> Places | None:
        run, name = self._run, self._table.name
        if len(xy_fields) == 2:
            xy = np.array([parse_numbers(self._rows[field])[0] for field in xy_fields])
            message = tr("Positions are read from {fields}.", fields=listing(xy_fields))
            run.progress.inform(message)
        elif xy_fields:
            raise InputError(tr("XY_FIELDS takes two fields: first x or longitude, then y."))
        else:
            xy = sample_tables.point_coordinates(self._rows[GEOMETRY].to_numpy())
        if np.isnan(xy).any(axis=0).all():
            if self.bands:
                raise InputError(
                    tr(
                        "{table} has no points at which to read the rasters. Choose a point layer, "
                        "or name its coordinate fields in XY_FIELDS.",
                        table=name,
                    )
                )
            run.progress.warn(
                tr(
                    "The samples have no positions, so there is no spatial validation, and "
                    "repeats that STATION_FIELD does not mark flatter the scores. Set XY_FIELDS."
                )
            )
            return None
        crs = run.algorithm.parameterAsCrs(run.parameters, "SAMPLE_CRS", run.context)
        if not crs.isValid() and not xy_fields:
            crs = self._table.crs
        if crs.isValid():
            wkt = crs.toWkt()
        elif self.grid and not self.grid.crs:
            wkt = ""
        else:
            of_rasters = {band.frame.crs for band in self.bands}
            wkt = sample_tables.assumed_crs(xy, of_rasters, name, run.progress)
        places = Places(xy[0], xy[1], wkt).on_earth()
        self._leave_out(np.isnan(places.x + places.y), tr("no single, valid position"))
        return places

    def _read_values(self, cells: Places | None, progress: Progress) -> dict[str, np.ndarray]:
        values = {}
        if self.bands and cells:
            self._leave_out(np.isnan(cells.x), tr("outside the grid"))
            self._require_some()
            read = predictors.read_at(self.bands, cells, progress)
            values = {band.name: row for band, row in zip(self.bands, read, strict=True)}
        if empty := [name for name, row in values.items() if np.isnan(row).all()]:
            raise InputError(
                tr(
                    "No sample has a value of {names}: the raster is empty or lies elsewhere. "
                    "Check its CRS, or remove it from the predictors.",
                    names=listing(empty),
                )
            )
        for field in self._fields:
            values[field], is_categorical = sample_tables.field_values(
                self._rows[field], field in self._categorical, self._table.name, progress
            )
            if is_categorical:
                self._categorical.add(field)
        names, gaps = np.array(list(values)), np.array([pd.isna(row) for row in values.values()]).T
        for row in np.flatnonzero(gaps.any(axis=1) & (self._reasons == "")):
            self._reasons[row] = tr("no value of {names}", names=listing(names[gaps[row]], 4))
        self._require_some()
        return values

    def _leave_out(self, rows: np.ndarray, reason: str) -> None:
        self._reasons[rows & (self._reasons == "")] = reason

    def _require_whole_samples(self) -> None:
        """With a field wrong or forgotten, the rows that still add up are a biased few."""
        uneven = (self._reasons == uneven_reason()).sum()
        if uneven > (self._reasons == "").sum():
            raise InputError(
                tr(
                    "In {count} of the {rows} rows of {table}, mud, sand and gravel do not sum to "
                    "95-105%. Choose fields that together make up the whole sample.",
                    count=uneven,
                    rows=len(self._reasons),
                    table=self._table.name,
                )
            )

    def _require_some(self) -> None:
        if (self._reasons != "").all():
            counts = count_reasons(self._reasons).items()
            raise InputError(
                tr(
                    "No sample of {table} is usable ({reasons}). Check that the samples and the "
                    "rasters have the right CRS, and overlap.",
                    table=self._table.name,
                    reasons="; ".join(f"{reason}: {count}" for reason, count in counts),
                )
            )

    def _account(self) -> None:
        warn_of_left_out(self._reasons, self._run.progress)
        self._run.progress.inform(
            tr(
                "{count} samples are used, from {stations} separate stations or cells.",
                count=len(self.used),
                stations=self.survey.stations.max() + 1,
            )
        )
        self._run.outputs.values["SAMPLES_USED"] = len(self.used)
        rows = np.flatnonzero(self._reasons != "")
        table = self._rows.iloc[rows].filter(self._table.fields.names())
        table = table.assign(left_out_because=self._reasons[rows])
        self.hand_over(
            "OUTPUT_LEFT_OUT", rows, table, tr("Samples left out"), Plain("#d55e00", 1.6)
        )

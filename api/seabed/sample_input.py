"""Reads the samples and their predictors, for training and for choosing predictors."""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS
from pyproj.exceptions import CRSError

from ...algorithms.errors import InputError, listing
from ...algorithms.io import predictors, sample_tables
from ...algorithms.io.mapped_places import mapped_places
from ...algorithms.io.tables import Table
from ...algorithms.positions import parse_positions
from ...algorithms.progress import Progress
from ...algorithms.sediment.places import Places, Plane
from ...algorithms.sediment.samples import require_usable, warn_of_left_out
from ...algorithms.sediment.survey import Predictor, Survey, encode, join_repeats
from ...algorithms.sediment.trained import Balance, Settings
from ...algorithms.translation import tr
from ..job import Job
from ..result import as_features
from .keywords import SampleKeywords
from .raster_input import choose_grid, predictor_bands
from .target_input import TargetInput


def read_settings(given: SampleKeywords, trees: int) -> Settings:
    return Settings(
        trees,
        given.seed,
        balance=Balance(given.balance),
        tries=given.predictors_per_split or 0,
        block_km=given.block_size,
    )


class SampleInput:
    """`survey` holds the rows of the table that are `used`, and `left_out` holds the rest."""

    def __init__(
        self, given: SampleKeywords, table: Table, target: TargetInput, job: Job, progress: Progress
    ) -> None:
        self._given, self._table, self._job = given, table, job
        self._reasons = target.reasons.copy()
        self._fields = [table.field(name) for name in given.predictor_fields]
        self._read_predictor_names(target)
        self.grid = choose_grid(given.grid, self.bands, job) if self.bands else None
        self._places = self._locate()

        cells = self._places.snapped(self.grid) if self._places and self.grid else self._places
        values = self._read_values(cells, progress)
        self.used = np.flatnonzero(self._reasons == "")
        named = table.columns(given.station_field).replace("", None)
        labels = [named[field].to_numpy()[self.used] for field in named]
        if cells:
            labels.append((cells.x + 1j * cells.y)[self.used])
        columns = {name: values[name][self.used] for name in sorted(values)}
        described = [
            Predictor.categorical(name, column) if name in self._categorical else Predictor(name)
            for name, column in columns.items()
        ]
        stations = join_repeats(len(self.used), *labels)
        learnt, measured = target.of_rows(self.used)
        design = encode(described, list(columns.values()))
        self.survey = self._placed(
            Survey(described, design, measured, stations, target=learnt), progress
        )

        warn_of_left_out(self._reasons, progress)
        progress.inform(
            tr(
                "{count} samples are used, from {stations} separate stations or cells.",
                count=len(self.used),
                stations=stations.max() + 1,
            )
        )
        rows = np.flatnonzero(self._reasons != "")
        self.left_out = self.located(
            table.rows.iloc[rows].assign(left_out_because=self._reasons[rows]), rows
        )

    def located(self, table: pd.DataFrame, rows: np.ndarray) -> pd.DataFrame:
        """As points at those rows of the input, if the samples have positions."""
        if self._places is None:
            return table.reset_index(drop=True)
        at = self._places.chosen(rows)
        points = np.where(np.isnan(at.x + at.y), None, shapely.points(at.x, at.y))
        return as_features(table.assign(geometry=points), at.crs)

    def _placed(self, survey: Survey, progress: Progress) -> Survey:
        if self._places is None:
            return survey
        places = self._places.chosen(self.used)
        plane = Plane.around(places)
        mapped = mapped_places(self.bands, self.grid, progress) if self.grid else None
        return replace(
            survey,
            plane_km=plane.km(places),
            plane=plane,
            map_points_km=plane.km(mapped) if mapped else None,
        )

    def _read_predictor_names(self, target: TargetInput) -> None:
        bands = predictor_bands(self._given.predictors, self._job)
        names = [*(band.name for band in bands), *self._fields]
        if not names:
            raise InputError(tr("Choose predictor rasters, predictor fields, or both."))
        predictors.require_distinct(names)
        if both := [field for field in self._fields if field in target.fields]:
            raise InputError(
                tr("{name} is a grain size, so it cannot also be a predictor.", name=both[0])
                if len(target.fields) > 1
                else tr("{name} is the target, so it cannot also be a predictor.", name=both[0])
            )
        self._categorical = set(self._given.categorical)
        if unknown := self._categorical.difference(names, target.fields):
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
                self._job.progress.inform(
                    tr("{name} is a raster of classes, so it is categorical.", name=band.name)
                )
        self.bands = [replace(b, is_categorical=b.name in self._categorical) for b in bands]

    def _locate(self) -> Places | None:
        table, name, progress = self._table, self._table.name, self._job.progress
        xy_fields = list(self._given.xy_fields)
        if not xy_fields and table.geometry is None:
            xy_fields = sample_tables.coordinate_fields(table.fields)
        if len(xy_fields) == 2:
            xy = parse_positions(*(table.rows[table.field(field)] for field in xy_fields))
            sample_tables.refuse_split_degrees(table.rows, xy, name)
            message = tr("Positions are read from {fields}.", fields=listing(xy_fields))
            progress.inform(message)
        elif xy_fields:
            raise InputError(tr("XY_FIELDS takes two fields: first x or longitude, then y."))
        else:
            xy = sample_tables.point_coordinates(table.geometries_in(""))
        if np.isnan(xy).any(axis=0).all():
            if self.bands:
                raise InputError(
                    tr(
                        "{table} has no points at which to read the rasters. Choose a point layer, "
                        "or name its coordinate fields in XY_FIELDS.",
                        table=name,
                    )
                )
            progress.warn(
                tr(
                    "The samples have no positions, so there is no spatial validation, and "
                    "repeats that STATION_FIELD does not mark flatter the scores. Set XY_FIELDS."
                )
            )
            return None
        if self._given.sample_crs:
            wkt = _known_crs(self._given.sample_crs)
        elif table.crs and not xy_fields:
            wkt = table.crs
        elif self.grid and not self.grid.crs:
            wkt = ""
        else:
            of_rasters = {band.frame.crs for band in self.bands}
            wkt = sample_tables.assumed_crs(xy, of_rasters, name, progress)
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
                self._table.rows[field], field in self._categorical, self._table.name, progress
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

    def _require_some(self) -> None:
        remedy = tr("Check that the samples and the rasters have the right CRS, and overlap.")
        require_usable(self._reasons, self._table.name, remedy)


def _known_crs(text: str) -> str:
    try:
        return CRS(text).to_wkt()
    except CRSError:
        raise InputError(
            tr('SAMPLE_CRS is "{text}", which is no CRS. Give one such as EPSG:4326.', text=text)
        ) from None

"""From the files, folders and wildcards that a user names, to cubes."""

import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import xarray as xr

from ...errors import InputError, listing
from ...grids.frame import Frame
from ...progress import SILENT, Progress
from ...raster import split_subdataset
from ...translation import tr
from .arrays import as_datasets, scan_array
from .bands import scan_raster
from .cf_columns import THICKNESS_NAMES
from .cf_horizontal import LayoutFinder
from .codes import without_codes
from .cube import Cube
from .dating import refuse_short_dates, without_lone_maps
from .joining import join
from .members import as_ensemble_refusal, by_member
from .netcdf import NetcdfScanner
from .piece import Layout, NoSteps, NotACube, Piece
from .thickness import Thickness
from .zarr_stores import scan_zarr, store_at

_NETCDF_SUFFIXES = (".nc", ".nc4", ".nc3", ".cdf", ".netcdf", ".h5")
_RASTER_SUFFIXES = (".tif", ".tiff", ".grib", ".grb", ".grib2", ".grb2")


class CubeSource(NamedTuple):
    """A file. For a layer: also the one variable that it shows, and the CRS set on it in QGIS."""

    path: str
    variable: str = ""
    crs: str = ""

    @classmethod
    def of_layer(cls, source: str, crs: str) -> "CubeSource":
        path, variable = split_subdataset(source)
        return cls(path, variable, "" if variable else crs)


def find_sources(inputs: Iterable[str | Path | CubeSource]) -> list[CubeSource]:
    """Expand folders and wildcards. A folder gives its NetCDF files, else its TIFFs or stores."""
    sources = set()
    for entry in inputs:
        if isinstance(entry, CubeSource):
            sources.add(entry)
        elif split_subdataset(str(entry))[1]:
            sources.add(CubeSource.of_layer(str(entry), ""))
        else:
            sources |= {CubeSource(str(path.absolute())) for path in _expand(Path(entry))}
    return sorted(sources, key=lambda source: (_natural_order(source.path), source))


def open_cubes(
    inputs: Iterable[str | Path | CubeSource | xr.DataArray | xr.Dataset],
    variables: Sequence[str] = (),
    progress: Progress = SILENT,
    with_members: bool = False,
) -> list[Cube]:
    """A cube for each of `variables`, or for every gridded series. No values are read yet.

    An ensemble is refused, or `with_members` gives a cube for each member.
    """
    entries = list(inputs)
    sources: list[CubeSource | xr.Dataset] = [
        *find_sources(e for e in entries if not isinstance(e, xr.DataArray | xr.Dataset)),
        *as_datasets(e for e in entries if isinstance(e, xr.DataArray | xr.Dataset)),
    ]
    # The thickness of the levels may be in other files than the variables that need it.
    wanted = {name.lower() for name in (*variables, *THICKNESS_NAMES) if variables}
    pieces: dict[str, list[Piece]] = defaultdict(list)
    refusals: dict[str, str] = {}
    with_lost_steps: set[str] = set()
    layouts, raster_layouts = LayoutFinder(progress), dict[Frame, Layout]()
    netcdf = NetcdfScanner(wanted, layouts)
    names = {}
    for source, _ in progress.each(sources):
        if isinstance(source, xr.Dataset):
            found = scan_array(source, wanted, layouts)
        elif Path(source.path).suffix.lower() in _NETCDF_SUFFIXES:
            found = netcdf.scan(source.path)
        elif store_at(Path(source.path)):
            found = scan_zarr(source.path, wanted, layouts)
        else:
            found = scan_raster(source.path, source.crs, raster_layouts)
        if isinstance(source, CubeSource) and source.variable:
            shown = _without_needless_group(source.variable, found)
            found = {name: piece for name, piece in found.items() if name == shown}
        for name, piece in found.items():
            if isinstance(piece, Piece) and piece.members and not with_members:
                piece = as_ensemble_refusal(piece)
            names[name] = piece
            if isinstance(piece, Piece):
                pieces[name].append(piece)
            elif isinstance(piece, NotACube) and name not in with_lost_steps:
                if not isinstance(piece, NoSteps):
                    with_lost_steps.add(name)
                refusals[name] = tr(
                    "{name} in {file} is not a gridded series, because {reason}.",
                    name=name,
                    file=_label(source),
                    reason=piece,
                )

    refuse_short_dates(pieces)
    files = listing(map(_label, sources), most=3)
    named = dict.fromkeys(_spelling(name, list(names), files) for name in variables)
    chosen = named or without_lone_maps(pieces, progress)
    if not chosen:
        reasons = list(refusals.values())[:3]
        raise InputError(
            " ".join([tr("There is no gridded series in {files}.", files=files), *reasons])
        )
    for name in chosen:
        if name not in pieces:
            raise InputError(refusals[name])
        if name in with_lost_steps:
            raise InputError(f"{refusals[name]} {tr('Correct that file, or leave it out.')}")
        if name in refusals:
            progress.warn(refusals[name])
        for note in pieces[name][0].notes:
            progress.inform(note)
    thickness = Thickness([pieces[name] for name in THICKNESS_NAMES if name in pieces])
    return [
        join(without_codes(thickness.lent_to(own), progress), progress)
        for name in chosen
        for own in by_member(pieces[name])
    ]


def _label(source: CubeSource | xr.Dataset) -> str:
    return source.encoding["source"] if isinstance(source, xr.Dataset) else Path(source.path).name


def _spelling(name: str, names: list[str], files: str) -> str:
    """The variable that the user means; case matters only where two differ by it."""
    name = _without_needless_group(name, names)
    matches = [other for other in names if other.lower() == name.lower()]
    if name in matches or len(matches) == 1:
        return name if name in matches else matches[0]
    raise InputError(
        tr(
            "There is no variable {name} in {files}. Choose from: {names}.",
            name=name,
            files=files,
            names=listing(names, most=60) or "-",
        )
    )


def _without_needless_group(name: str, names: Collection[str]) -> str:
    """group/variable is known as variable alone, unless that would be ambiguous."""
    is_known = name.lower() in map(str.lower, names)
    return name if is_known else name.rpartition("/")[2]


def _expand(path: Path) -> list[Path]:
    path = path.expanduser()
    if store := store_at(path):
        return [store]
    if path.is_file():
        return [path]
    if path.is_dir():
        files = [file for file in path.iterdir() if file.is_file() and file.name[0] != "."]
        for suffixes in (_NETCDF_SUFFIXES, _RASTER_SUFFIXES):
            if found := [file for file in files if file.suffix.lower() in suffixes]:
                return found
        if found := list(filter(store_at, path.iterdir())):
            return found
        raise InputError(
            tr("The folder {path} holds no NetCDF or GeoTIFF file, and no Zarr store.", path=path)
        )
    # Path.glob takes no absolute patterns.
    matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    found = [
        match
        for match in matches
        if (match.is_file() and match.suffix not in (".xml", ".qml")) or store_at(match)
    ]
    if not found:
        raise InputError(tr("There is no file {path}. Check the name and the folder.", path=path))
    return found


def _natural_order(path: str) -> str:
    """So that step_2 comes before step_10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path)

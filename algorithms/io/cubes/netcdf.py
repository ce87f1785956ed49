"""The gridded series in one NetCDF file."""

from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from functools import partial

import h5py
import numpy as np
import xarray as xr

from ...errors import InputError
from ...translation import tr
from ..rasters import blank_fill_values
from .cf_horizontal import Dimensions, LayoutFinder
from .cf_time import find_time
from .cf_vertical import find_levels
from .piece import NotACube, Piece, ReadBox


def scan_netcdf(
    path: str, wanted: Collection[str], layouts: LayoutFinder
) -> dict[str, Piece | NotACube | None]:
    """Every variable by name: its piece, why it has none, or None if it is not among `wanted`."""
    found: dict[str, Piece | NotACube | None] = {}
    with _open(path) as dataset:
        # Variables on the same axes, often dozens, differ only in name and attributes.
        axes_of: dict[tuple[object, ...], tuple] = {}
        helpers = _helper_names(dataset)
        for key, variable in dataset.variables.items():
            name = str(key)
            if variable.dtype.kind not in "iuf" or variable.ndim < 2 or name in helpers:
                continue
            if wanted and name.lower() not in wanted:
                found[name] = None
                continue
            links = (variable.attrs.get(link) for link in ("coordinates", "grid_mapping"))
            kind = (variable.dims, *map(str, links))
            try:
                if kind not in axes_of:
                    axes_of[kind] = _axes(dataset, variable, layouts)
            except NotACube as reason:
                found[name] = reason
                continue
            layout, time, levels, order = axes_of[kind]
            chunk_steps = variable.encoding.get("preferred_chunks", {}).get(order[0], 1)
            reader = partial(_reader, path, name, order)
            zero = float(variable.encoding.get("add_offset", 0))
            found[name] = Piece(
                path, name, layout, time, reader, levels, variable.attrs, chunk_steps, zero
            )
    return found


def _axes(dataset: xr.Dataset, variable: xr.Variable, layouts: LayoutFinder) -> tuple:
    layout, horizontal = layouts.find(dataset, variable)
    others = [name for name in variable.dims if name not in horizontal]
    time, along_time = find_time(dataset, variable, others)
    levels, vertical = find_levels(dataset, variable, [d for d in others if d != along_time])
    return layout, time, levels, (along_time, vertical, *horizontal)


def _helper_names(dataset: xr.Dataset) -> set[str]:
    """The variables that only give the positions or the bounds of others."""
    return {
        name
        for variable in dataset.variables.values()
        for link in ("bounds", "coordinates", "climatology")
        for name in str(variable.attrs.get(link, "")).split()
    }


@contextmanager
def _reader(path: str, name: str, order: Dimensions) -> Iterator[ReadBox]:
    with _open(path) as dataset:
        variable = dataset.variables[name]

        def read(steps: slice, levels: slice, box: tuple[slice, ...]) -> np.ndarray:
            chosen: dict[Hashable, slice | int] = dict.fromkeys(variable.dims, 0)
            chosen |= {d: part for d, part in zip(order, (steps, levels, *box), strict=True) if d}
            values = variable.isel(chosen).load().transpose(*filter(None, order)).values
            values = np.expand_dims(values, tuple(i for i, d in enumerate(order) if d is None))
            dtype = np.result_type(values, np.float32)
            return blank_fill_values(np.require(values, dtype, ["W"]))

        yield read


@contextmanager
def _open(path: str) -> Iterator[xr.Dataset]:
    try:
        # Never the netCDF4 package: it fails when QGIS's canvas reads a NetCDF file at that time.
        with xr.open_dataset(
            path,
            engine="h5netcdf" if h5py.is_hdf5(path) else "scipy",
            decode_times=False,
            decode_timedelta=False,
            decode_coords=False,
        ) as dataset:
            yield dataset
    except InputError:
        raise
    except (OSError, ValueError, TypeError, IndexError, KeyError) as error:
        raise InputError(
            tr(
                "{path} cannot be read as NetCDF: it is another kind of file, cut off or "
                "damaged. Fetch or save it again, as NetCDF-4. The reader says: {reason}",
                path=path,
                reason=str(error).strip().partition("\n")[0],
            )
        ) from error

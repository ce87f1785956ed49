"""Small model output files whose indices are known."""

import numpy as np
import shapely
import xarray as xr
from scipy.spatial.transform import Rotation

from shelfsea.tests.support import geojson, table_of

RADIUS_M = 6_371_008.8
LON, LAT = np.arange(-29.5, -20), np.arange(50.5, 58)
WEST, EAST = (-30, 50, -25, 58), (-25, 50, -20, 58)
EDGES_M = np.array([0.0, 10, 30, 70, 130, 250])
DEPTH_M = (EDGES_M[1:] + EDGES_M[:-1]) / 2


def months(years, first_year=2001, day=15, calendar="360_day"):
    """A monthly time axis."""
    stamps = xr.date_range(
        f"{first_year:04}-01-01", periods=12 * years, freq="MS", calendar=calendar, use_cftime=True
    )
    return [stamp.replace(day=day) for stamp in stamps]


def field(name, values, time, units="", lon=LON, lat=LAT, edges=None, **attributes):
    """`values` is broadcast to (time, depth if there are `edges`, y, x). Positions may be 2-D."""
    if np.ndim(lon) == 1:
        dims, coords = ["lat", "lon"], {"lat": lat, "lon": lon}
        shape = [len(lat), len(lon)]
    else:
        dims, shape = ["j", "i"], list(lon.shape)
        coords = {"lat": (("j", "i"), lat), "lon": (("j", "i"), lon)}
    if edges is not None:
        level = {"units": "m", "bounds": "lev_bnds"}
        coords["lev"] = ("lev", (edges[1:] + edges[:-1]) / 2, level)
        coords["lev_bnds"] = (("lev", "bnds"), np.column_stack([edges[:-1], edges[1:]]))
        dims, shape = ["lev", *dims], [len(edges) - 1, *shape]
    data = np.broadcast_to(values, (len(time), *shape)).astype(np.float32)
    variable = (["time", *dims], data, {"units": units, **attributes})
    return xr.Dataset({name: variable}, {"time": time, **coords})


def save(folder, *datasets):
    """A file for each. Gives the folder, as a cube input."""
    folder.mkdir(exist_ok=True)
    for dataset in datasets:
        name = f"{next(iter(dataset.data_vars))}_{len(list(folder.glob('*.nc')))}.nc"
        dataset.to_netcdf(folder / name, engine="h5netcdf")
    return [folder]


def polygons(path, **boxes):
    """Named boxes of west, south, east and north."""
    shapes = [shapely.box(*box) for box in boxes.values()]
    return geojson(path, *shapes, properties=[{"name": name} for name in boxes])


def series(results):
    """The table in a run's OUTPUT."""
    return table_of(results["OUTPUT"])


def per_step(values, dimensions=2):
    """One value for each step, shaped to broadcast over `dimensions` of space."""
    return np.reshape(values, (-1, *[1] * dimensions))


def turned(x, y, degrees, lon=-30.0, lat=55.0):
    """Longitudes and latitudes of a grid whose own are `x` and `y`, moved to a place and turned.

    The third result is the angle of its x axis, in radians anticlockwise from east.
    """
    x, y = np.radians(np.meshgrid(x, y))
    points = np.stack([np.cos(y) * np.cos(x), np.cos(y) * np.sin(x), np.sin(y)], -1)
    rotation = Rotation.from_euler("xyz", [degrees, -lat, lon], degrees=True).as_matrix()
    moved = points @ rotation.T
    lon, lat = np.arctan2(moved[..., 1], moved[..., 0]), np.arcsin(moved[..., 2])
    along_x = np.stack([-np.sin(x), np.cos(x), 0 * x], -1) @ rotation.T
    east = np.stack([-np.sin(lon), np.cos(lon), 0 * lon], -1)
    angle = np.arctan2((along_x * np.cross(moved, east)).sum(-1), (along_x * east).sum(-1))
    return np.degrees(lon), np.degrees(lat), angle

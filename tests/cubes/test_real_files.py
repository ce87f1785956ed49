"""The reader on files from real models and satellites."""

from pathlib import Path

import numpy as np
import pytest
import shapely
import xarray as xr
from pyproj import Transformer
from qgis.core import QgsApplication, QgsProcessingException, QgsVectorLayer

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.support import bands_of

# The files, a variable, its steps, the first and the last, and its cells.
FILES = [
    ("amm7", "N3_n", 242, "2000-01-01", "2000-12-31", (30, 27)),
    ("seine", "o2", 7669, "1998-01-01", "2018-12-30", (13, 19)),
    ("seine", "CDM", 262, "1997-09-01", "2019-06-01", (18, 48)),
    ("cobe/year*", "sst", 24, "1950-01-01", "1951-12-01", (180, 360)),
    ("formats/nemo_1m_*", "tos", 2, "2015-01-16", "2015-02-16", (330, 360)),
    ("formats/foo.nc", "N1_p", 1, "1981-01-01", "1981-01-01", (30, 180)),
    ("formats/Nordic_*", "temp", 3, "2016-02-02", "2016-02-04", (21, 31)),
    ("formats/Arctic20_*", "temperature", 5, "2016-02-01", "2016-02-05", (51, 91)),
    ("formats/FOSI*", "SST", 68, "1948", "2015", (37, 26)),
    ("formats/woa18_*", "t_an", 1, "1986-01-15", "1986-01-15", (11, 11)),
    ("formats/test_leofs_*", "temp", 1, "2022-07-20", "2022-07-20", (6106,)),
    ("formats/alboran*", "SST", 10, "2017-05-14", "2017-05-24", (201, 301)),
    ("formats/tos_Omon_*", "tos", 180, "2000-01-16", "2014-12-16", (30, 36)),
    ("formats/HadISST_*", "sst", 372, "1991-01-16", "2021-12-16", (13, 57)),
]


@pytest.fixture(scope="module")
def land(provider):
    """The countries of QGIS's own world map."""
    path = Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")
    countries = QgsVectorLayer(f"{path}|layername=countries")
    return shapely.STRtree(
        [shapely.from_wkb(f.geometry().asWkb().data()) for f in countries.getFeatures()]
    )


@pytest.mark.parametrize(("pattern", "name", "steps", "first", "last", "shape"), FILES)
def test_axes_are_read_and_maps_lie_on_the_water(
    data, land, pattern, name, steps, first, last, shape
):
    (cube,) = open_cubes([data / pattern], [name])
    assert (len(cube.time), *cube.time.span(), cube.grid.shape) == (steps, first, last, shape)
    values = cube.at_steps(slice(3)).read_level()
    # ROMS stores its land as a constant.
    is_land = (np.ptp(values, axis=0) == 0) & ("Nordic" in pattern)
    image = cube.grid.to_map(np.where(is_land, np.nan, values[0]))
    frame = cube.grid.view.frame
    to_lon_lat = Transformer.from_crs(frame.crs, "EPSG:4326", always_xy=True)
    lon, lat = (axis[np.isfinite(image)] for axis in to_lon_lat.transform(*frame.centres()))
    points = shapely.points(lon, lat)[:: max(1, len(lon) // 400)]
    on_land = len(set(land.query(points, "intersects")[0])) / len(points)
    if "leofs" in pattern:  # The world map has no Lake Erie.
        assert (lon.mean(), lat.mean()) == pytest.approx((-81.2, 42.2), abs=0.2)
        assert cube.grid.area_km2.sum() == pytest.approx(25_700, rel=0.03)
    else:
        assert on_land < 0.12


def test_roms_surface_is_its_last_level(data):
    path = data / "formats" / "Nordic_subset_day1.nc"
    with xr.open_dataset(path, engine="h5netcdf", decode_times=False) as stored:
        expected = stored.temp[0, -1].values.ravel()
    assert open_cubes([path], ["temp"])[0].read_level()[0] == pytest.approx(expected, nan_ok=True)


def test_cells_of_a_global_grid_cover_the_globe(data):
    for pattern in ("cobe/year1950.nc", "formats/nemo_1m_*"):
        (cube,) = open_cubes([data / pattern])
        assert np.nansum(cube.grid.area_km2) == pytest.approx(510.07e6, rel=0.005)
        assert not cube.grid.rim.reshape(cube.grid.shape)[1:-1].any()


def test_a_section_is_refused(data):
    with pytest.raises(InputError, match=r"T in ocean\.nc is not a gridded series"):
        open_cubes([data / "formats" / "ocean.nc"])


@pytest.mark.parametrize(
    ("pattern", "message"), [("foo.nc", "time steps: 1,"), ("nemo_1m_*", "time steps: 2,")]
)
def test_too_few_steps_is_the_reason_given(run, data, pattern, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("lengthscales", INPUT=data / "formats" / pattern)


@pytest.mark.parametrize("pattern", ["tos_Omon_*", "HadISST_*", "FOSI*"])
def test_long_records_on_any_grid_give_regions(run, data, pattern):
    (labels,) = bands_of(
        run("regions", INPUT=data / "formats" / pattern, CLUSTERS=6)["OUTPUT"]
    ).values()
    assert set(np.unique(labels)) - {0} == set(range(1, 7))

"""However a series is stored, it reads as the same values on the same cells at the same times."""

import fcntl
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import rasterio
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS, Transformer
from qgis.core import QgsCoordinateReferenceSystem, QgsRasterLayer

from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.algorithms.io.cubes.writer import CubeWriter
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.tests.rasters import lon_lat
from shelfsea.tests.support import bands_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

FIELD = smooth_field(24, (5, 7), (1, 1))
FIELD[:, 0, :2] = np.nan


def read(*paths, **options):
    (cube,) = open_cubes(paths)
    return cube, cube.read_level(**options).reshape(len(cube.time), *cube.grid.shape)


def same(found, expected=FIELD, within=0.0):
    return found.shape == expected.shape and np.allclose(found, expected, 0, within, equal_nan=True)


def shown_at(cube, values, lon, lat):
    """What the map of a value per cell shows at these places."""
    frame = cube.grid.view.frame
    x, y = Transformer.from_crs("EPSG:4326", frame.crs, always_xy=True).transform(lon, lat)
    if frame.crs == "EPSG:4326":  # A map across the date line runs on past 180°.
        x = frame.bounds[0] + (np.asarray(x) - frame.bounds[0]) % 360
    rows, columns = rasterio.transform.rowcol(frame.transform, np.ravel(x), np.ravel(y))
    assert min(min(rows), min(columns)) >= 0
    return cube.grid.to_map(values.ravel())[rows, columns].reshape(np.shape(lon))


@given(
    order=st.permutations(["time", "lat", "lon"]),
    flipped=st.sets(st.sampled_from(["time", "lat", "lon"])),
    west=st.sampled_from([10.0, -0.3, 179.75, -120.0]),
    from_zero=st.booleans(),
    cuts=st.lists(st.integers(1, 23), max_size=3, unique=True),
    packed=st.booleans(),
    engine=st.sampled_from(["h5netcdf", "scipy"]),
)
def test_storage_changes_nothing(
    tmp_path_factory, order, flipped, west, from_zero, cuts, packed, engine
):
    clean, folder = dataset_of({"v": FIELD}, west=west), tmp_path_factory.mktemp("split")
    lon = clean.lon % 360 if from_zero else (clean.lon + 180) % 360 - 180
    stored = clean.assign_coords(lon=lon).sortby("lon").transpose(*order)
    for number, steps in enumerate(np.split(np.arange(24), sorted(cuts))):
        packing = {
            "dtype": "i2",
            "scale_factor": 1e-3 / (number + 1),
            "add_offset": float(number),
            "_FillValue": -32768,
        }
        part = stored.isel(time=steps).isel(dict.fromkeys(flipped, slice(None, None, -1)))
        save(part, folder / f"{9 - number}.nc", engine, encoding={"v": packing} if packed else {})
    cube, values = read(folder)
    assert same(values, within=1e-3 * packed)
    assert cube.time.span() == ("2001-01-01", "2001-01-24")
    lon, lat = np.meshgrid((clean.lon + 180) % 360 - 180, clean.lat)
    assert same(shown_at(cube, values[3], lon, lat), values[3])
    assert cube.grid.view.frame.shape == values.shape[1:]


@pytest.mark.parametrize("depths", [[0.5, 10, 30, 80], [80, 30, 10, 0.5], [-80, -30, -10, -0.5]])
def test_levels_are_not_steps_and_the_surface_is_the_shallowest(tmp_path, depths):
    clean = dataset_of({"v": FIELD})
    offsets = xr.DataArray(np.abs(depths), {"depth": depths})
    path = save((clean + offsets).transpose("depth", ...), tmp_path / "v.nc")
    assert same(read(path)[1], FIELD + 0.5, 1e-5)
    assert same(read(path, depth_m=25)[1], FIELD + 30, 1e-5)
    with pytest.raises(InputError, match=r"levels run from 0\.5 to 80 m"):
        read(path, depth_m=500)


def test_an_ensemble_is_refused_by_the_name_of_its_dimension(tmp_path):
    with pytest.raises(InputError, match="dimension scenario is not time, depth or position"):
        read(save(dataset_of({"v": FIELD}).expand_dims(scenario=3), tmp_path / "v.nc"))


def with_positions(lon, lat, dimensions=("j", "i")):
    values = FIELD.reshape(24, *lon.shape)
    coordinates = {
        "time": dataset_of({"v": FIELD}).time,
        "lon": (dimensions, lon),
        "lat": (dimensions, lat),
    }
    return xr.Dataset({"v": (("time", *dimensions), values)}, coordinates)


def layouts():
    rows, columns = np.indices((5, 7)).astype(float)
    jitter = np.random.default_rng(0).uniform(-0.15, 0.15, (2, 5, 7))
    rotated = (178 + 0.5 * columns + 0.2 * rows + 180) % 360 - 180, 50 + 0.3 * rows - 0.1 * columns
    yield "rotated, across the date line", with_positions(*rotated), *rotated
    mesh = (3 + 0.1 * (columns + jitter[0])).ravel(), (0.1 * (rows + jitter[1])).ravel()
    yield "mesh", with_positions(*mesh, ("node",)), *mesh
    uneven = dataset_of({"v": FIELD}).assign_coords(lat=[60, 59, 57.5, 55, 51])
    yield "uneven latitude", uneven, *np.meshgrid(uneven.lon, uneven.lat)
    x, y = 500 + 10 * columns, 6000 + 10 * rows
    projected = dataset_of({"v": FIELD}).rename(lon="x", lat="y")
    projected = projected.assign_coords(
        x=("x", x[0], {"units": "km"}), y=("y", y[:, 0], {"units": "km"})
    )
    projected["crs"] = (), 0, CRS(32631).to_cf()
    projected.v.attrs["grid_mapping"] = "crs"
    yield (
        "projected, in km",
        projected,
        *Transformer.from_crs(32631, 4326, always_xy=True).transform(1000 * x, 1000 * y),
    )


@pytest.mark.parametrize(
    ("dataset", "lon", "lat"), [pytest.param(*rest, id=name) for name, *rest in layouts()]
)
def test_any_layout_maps_to_where_it_lies_and_is_written_back(tmp_path, dataset, lon, lat):
    cube, values = read(save(dataset, tmp_path / "v.nc"))
    assert same(shown_at(cube, values[0], lon, lat), FIELD[0].reshape(lon.shape))
    with CubeWriter(tmp_path / "again.nc", cube.grid, "") as writer:
        writer.write(cube.sea_matrix(), {})
    again, values_again = read(tmp_path / "again.nc")
    assert same(values_again, values)
    assert again.grid.matches(cube.grid)
    assert again.grid.view.frame.shape == cube.grid.view.frame.shape


def test_regular_two_dimensional_coordinates_stay_cell_for_cell(tmp_path):
    clean = dataset_of({"v": FIELD})
    lon, lat = np.meshgrid(clean.lon, clean.lat)
    lon[0, :2] = lat[0, :2] = -1
    cube, values = read(
        save(with_positions(lon, lat).transpose("i", "time", "j"), tmp_path / "v.nc")
    )
    assert same(values)
    assert cube.grid.view.frame.bounds == pytest.approx((9.95, -0.25, 10.65, 0.25))


FRAME = lon_lat((5, 7), west=9.95, north=0.25)
DAYS = [f"2001-01-{day + 1:02}" for day in range(24)]


def test_rasters_by_band_or_by_file(tmp_path):
    write_raster(tmp_path / "stack.tif", FRAME, dict(zip(DAYS, FIELD, strict=True)))
    for day, image in zip(DAYS, FIELD, strict=True):
        write_raster(tmp_path / f"sst_{day.replace('-', '')}.tif", FRAME, {"": image})
    for pattern, name in (("stack.tif", "stack"), ("sst_*", "sst")):
        cube, values = read(tmp_path / pattern)
        assert (cube.name, cube.time.labels()) == (name, DAYS)
        assert same(values)


def test_layers_of_the_project_equal_their_files(run, tmp_path):
    path = save(dataset_of({"v": FIELD, "w": FIELD**2}), tmp_path / "v.nc")
    write_raster(tmp_path / "v.tif", FRAME, dict(zip(DAYS, FIELD, strict=True)))
    expected = bands_of(run("lengthscales", INPUT=path, VARIABLES="V")["OUTPUT"])
    for source in (f'NETCDF:"{path}":v', str(tmp_path / "v.tif")):
        found = bands_of(run("lengthscales", LAYERS=[QgsRasterLayer(source, "layer")])["OUTPUT"])
        assert list(found) == list(expected)
        assert same(found["v r=0.6"], expected["v r=0.6"], 1e-4)


def test_a_raster_without_a_crs_takes_that_of_its_layer(run, tmp_path):
    write_raster(tmp_path / "v.tif", replace(FRAME, crs=""), dict(zip(DAYS, FIELD, strict=True)))
    with pytest.raises(InputError, match="no coordinate reference system"):
        read(tmp_path / "v.tif")
    layer = QgsRasterLayer(str(tmp_path / "v.tif"), "layer")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    lengths = bands_of(run("lengthscales", LAYERS=[layer])["OUTPUT"])["v r=0.7"]
    np.testing.assert_array_equal(np.isnan(lengths), np.isnan(FIELD[0]))


def test_a_file_that_qgis_has_locked_is_read(example, tmp_path):
    path = Path(shutil.copy(example / "ocean.nc", tmp_path))
    with path.open("rb") as held:
        fcntl.flock(held, fcntl.LOCK_EX | fcntl.LOCK_NB)
        (cube,) = open_cubes([path], ["nitrate"])
        assert len(cube.sea_matrix().time) == 730

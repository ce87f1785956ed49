"""However files state their dates, algorithms give what they give for a plain CF time axis."""

import numpy as np
import pandas as pd
import pytest
import rasterio
import rasterio.shutil
import xarray as xr
from qgis.core import QgsProcessingException

from shelfsea.algorithms.io.cubes import open_cubes
from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.support import bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

MONTHS = pd.date_range("2001-01", periods=36, freq="MS")
ENDS = MONTHS + pd.offsets.MonthEnd()
FIELD = (
    smooth_field(36, (4, 5), (1, 1)) + 9 * np.cos(MONTHS.month.values / 2)[:, None, None]
).astype("f4")
CLEAN = dataset_of({"v": FIELD}, "MS")
FRAME = lon_lat((4, 5), west=9.95, north=0.2)
WHOLE = {"time_coverage_start": "2001-01-01", "time_coverage_end": "2003-12-31"}
NOLEAP_EDGES = np.cumsum([0, *MONTHS.days_in_month])


def with_time(folder, stamps, dataset=CLEAN, **attributes):
    save(dataset.assign_coords(time=("time", np.asarray(stamps), attributes)), folder / "v.nc")


def single_maps(folder, names, attributes=None):
    for step, name in enumerate(names):
        one = CLEAN.isel(time=step, drop=True).assign_attrs(attributes(step) if attributes else {})
        save(one, folder / f"{name}.nc", "scipy")


def by_coverage(folder):
    """As a satellite's month, which starts with an orbit on the evening before."""
    starts, ends = MONTHS - pd.Timedelta("2h"), ENDS + pd.Timedelta("26h")
    single_maps(
        folder,
        [f"file{99 - step}" for step in range(36)],
        lambda step: {
            "time_coverage_start": starts[step].strftime("%Y%m%dT%H%M%SZ"),
            "time_coverage_end": ends[step].isoformat(),
        },
    )


def by_netcdf_names(folder):
    single_maps(folder, MONTHS.strftime("A%Y%j") + ENDS.strftime("%Y%j.L3m"))
    save(CLEAN.isel(time=0, drop=True).rename(v="depth"), folder / "bathymetry_2020.nc")


def by_raster_names(folder):
    for name, image in zip(
        MONTHS.strftime("v_%d-%m-%Y_") + ENDS.strftime("%d-%m-%Y"), FIELD, strict=True
    ):
        save_raster(folder / f"{name}.tif", image, FRAME)


def by_years_of_bands(folder):
    for year, images in enumerate(np.split(FIELD, 3), 2001):
        save_raster(folder / f"v_{year}.tif", images, FRAME)


def by_gdal_tags(folder):
    with rasterio.open(save_raster(folder / "v.tif", FIELD, FRAME), "r+") as copy:
        copy.update_tags(**{"time#units": "days since 2001-01-01"})
        for band, day in enumerate(NOLEAP_EDGES[:-1], 1):
            copy.update_tags(band, NETCDF_DIM_time=day)


def by_end_stamps(folder):
    attributes = {"units": "days since 2001-01-01", "calendar": "noleap", "bounds": "lost"}
    for step, day in enumerate(NOLEAP_EDGES[1:]):
        one = CLEAN.isel(time=[step]).assign_coords(time=("time", [day], attributes))
        save(one, folder / f"{step}.nc", "scipy")


def by_misnamed_bounds(folder):
    hours = 24 * np.column_stack([NOLEAP_EDGES[:-1], NOLEAP_EDGES[1:]])
    bounded = CLEAN.assign(time_bnds=(("time", "two"), hours, {"units": "hours since 2001-01-01"}))
    with_time(folder, NOLEAP_EDGES[1:], bounded, units="days since 2001-01-01", bounds="other")


WRITERS = {
    **{
        write.__name__: write
        for write in (
            by_coverage,
            by_netcdf_names,
            by_raster_names,
            by_years_of_bands,
            by_gdal_tags,
            by_end_stamps,
            by_misnamed_bounds,
        )
    },
    "yyyymm": lambda folder: with_time(folder, MONTHS.strftime("%Y%m").astype(int)),
    "yyyyddd": lambda folder: with_time(folder, MONTHS.strftime("%Y%j").astype(int)),
    "yyyymmddhh": lambda folder: with_time(folder, MONTHS.strftime("%Y%m%d12").astype(int)),
    "text": lambda folder: with_time(folder, list(MONTHS.strftime("%Y-%m-%d"))),
    "years and months": lambda folder: with_time(
        folder, range(36), CLEAN.assign(year=("time", MONTHS.year), month=("time", MONTHS.month))
    ),
    "attributes of the whole record": lambda folder: single_maps(
        folder, MONTHS.strftime("v%Y%m"), lambda _: WHOLE
    ),
    "decimal years": lambda folder: with_time(folder, 2001 + np.arange(36) / 12),
    "iri": lambda folder: with_time(
        folder, 492.5 + np.arange(36), units="months since 1960-01-01", calendar="360"
    ),
    "gfdl": lambda folder: with_time(
        folder,
        15 + 30 * np.arange(36),
        units="days since 2001-01-01",
        calendar_type="THIRTY_DAY_MONTHS",
    ),
    "ferret": lambda folder: with_time(
        folder, NOLEAP_EDGES[:-1], units="days", time_origin="01-JAN-2001"
    ),
}


def correlations_of(run, files):
    results = run("correlationmap", INPUT=files, POINT="10.2,0.05 [EPSG:4326]")
    return bands_of(results["OUTPUT"])["v"]


@pytest.fixture(scope="module")
def clean_correlations(run, tmp_path_factory):
    return correlations_of(run, save(CLEAN, tmp_path_factory.mktemp("clean") / "v.nc"))


@pytest.mark.parametrize("kind", WRITERS)
def test_months_are_found(run, tmp_path, clean_correlations, kind):
    WRITERS[kind](tmp_path)
    table = table_of(run("regionseries", INPUT=tmp_path)["OUTPUT"])
    assert list(table) == ["time", "v"]
    assert list(table.time) == list(MONTHS.strftime("%Y-%m"))
    np.testing.assert_allclose(table.v, FIELD.mean(axis=(1, 2)), atol=1e-4)
    np.testing.assert_allclose(correlations_of(run, tmp_path), clean_correlations, atol=0.03)


def test_stamps_from_january_on_are_not_taken_for_the_ends_of_months(tmp_path):
    attributes = {"units": "days since 2001-01-01", "calendar": "noleap", "bounds": "lost"}
    with_time(tmp_path, NOLEAP_EDGES[:-1], **attributes)
    assert open_cubes([tmp_path])[0].time.labels()[0] == "2001-01-01"


def test_grib_bands_are_sorted_into_variables_and_dates(tmp_path):
    options = {}
    for band in range(6):
        options[f"BAND_{band + 1}_IDS"] = f"REF_TIME=2001-01-0{band // 2 + 1}T00:00:00Z"
        options[f"BAND_{band + 1}_PDS_PDTN"] = "0"
        numbers = f"2 {2 + band % 2} 2 0 96 0 0 1 0 103 0 10 255 0 0"
        options[f"BAND_{band + 1}_PDS_TEMPLATE_ASSEMBLED_VALUES"] = numbers
    source = save_raster(tmp_path / "wind.tif", FIELD[:6], FRAME)
    rasterio.shutil.copy(source, tmp_path / "wind.grib2", driver="GRIB", **options)
    east, north = open_cubes([tmp_path / "wind.grib2"])
    assert (east.name, north.name, north.units) == ("UGRD", "VGRD", "m/s")
    assert north.time.labels() == ["2001-01-01", "2001-01-02", "2001-01-03"]
    np.testing.assert_allclose(north.read_level(), FIELD[1:6:2].reshape(3, -1), atol=1e-3)


def with_its_own_mean(folder):
    by_coverage(folder)
    single_maps(folder, ["mean"], lambda _: WHOLE)


def rasters_named(*names):
    return lambda folder: [save_raster(folder / f"{name}.tif", FIELD[0], FRAME) for name in names]


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (rasters_named("v_01.02.2021", "v_02.02.2021"), "the day or the month first"),
        (with_its_own_mean, "mean.nc cannot be joined.*steps last 30 and 1095 days"),
        (rasters_named("v_17.12.20", "v_18.12.20"), "v_17.12.20 cannot be read"),
        (lambda folder: save_raster(folder / "v_2001.tif", FIELD, FRAME), "its 36 steps have none"),
        (
            lambda folder: save_raster(
                folder / "v.tif", FIELD, FRAME, MONTHS.strftime("%b-%y").tolist()
            ),
            "bands' descriptions of v.tif",
        ),
        (lambda folder: with_time(folder, 20010101 + np.arange(36)), "look like dates"),
        (lambda folder: with_time(folder, 730486 + np.arange(36)), "look like dates"),
    ],
)
def test_dates_that_cannot_be_read_stop_the_run(run, tmp_path, write, message):
    write(tmp_path)
    for algorithm in ("regionseries", "lengthscales"):
        with pytest.raises(QgsProcessingException, match=message):
            run(algorithm, INPUT=tmp_path)


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ({"yr": 2001, "mon": [1, 2, 3]}, "2001-03-15"),
        ({"year": 2001, "doy": [1, 32, 60]}, "2001-03-01"),
        ({"year": 2001, "month": [1, 2, 3], "day": 14.5}, "2001-03-14"),
        ({"year": 2001, "month": [1, 2, 3], "dd": 270}, "2001-03-15"),
        ({"year": 2001, "month": 1, "day": [1, 2, 3], "dd": 20}, "2001-01-03"),
    ],
)
def test_the_parts_of_a_date_beside_the_axis(beside, expected):
    parts = {name: ("time", np.broadcast_to(values, 3)) for name, values in beside.items()}
    maps = ("time", "lat", "lon"), np.ones((3, 2, 2))
    (cube,) = open_cubes([xr.Dataset({"v": maps, **parts}, {"lat": [50, 51], "lon": [0, 1]})])
    assert cube.time.labels()[-1] == expected

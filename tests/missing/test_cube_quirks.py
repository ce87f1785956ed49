"""A cube with codes, flags, versions or groups gives the results of a clean one."""

import numpy as np
import pytest
import xarray as xr

from shelfsea import api
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.cubes import CubeSource, open_cubes
from shelfsea.algorithms.io.rasters import write_raster
from shelfsea.algorithms.progress import Progress
from shelfsea.tests.rasters import utm
from shelfsea.tests.support import bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field

SHAPE = (36, 8, 9)
IS_GAP = np.random.default_rng(0).random(SHAPE) < 0.1
IS_GAP[:, :2, :2] = True
DIMENSIONS = ("time", "lat", "lon")
GHRSST = "no_data bad_data worst_quality low_quality acceptable_quality best_quality"


def sea(gaps=np.nan):
    values = (12 + smooth_field(SHAPE[0], SHAPE[1:], (1, 1))).round(2)
    return dataset_of({"sst": np.where(IS_GAP, gaps, values).astype("float32")}, "MS")


def coded(code):
    return lambda path: save(sea(code), path)


def packed(dtype, code, scale=0.01, offset=10.0):
    def write(path):
        stored = ((sea().sst.astype(float) - offset) / scale).round().fillna(code).astype(dtype)
        return save(stored.assign_attrs(scale_factor=scale, add_offset=offset).to_dataset(), path)

    return write


def flagged(name, good, bad, dtype="int8", link=True, **attributes):
    def write(path):
        dataset = sea(gaps=3.0)
        flags = np.where(IS_GAP, np.resize(bad, SHAPE), np.resize(good, SHAPE)).astype(dtype)
        dataset[name] = DIMENSIONS, flags, attributes
        dataset.sst.attrs |= {"ancillary_variables": f"absent {name}"} if link else {}
        return save(dataset, path)

    return write


def with_own_flags(path):
    dataset = sea(gaps=25.1)
    dataset.sst.attrs = {"units": "degC", "flag_values": np.int16(2510), "flag_meanings": "lake"}
    dataset.sst.encoding = {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -1}
    return save(dataset, path)


def in_versions(path):
    is_final = xr.DataArray(np.arange(SHAPE[0]) < 30, dims="time")
    versions = xr.concat([sea().where(is_final), sea().where(~is_final)], "expver")
    return save(versions.assign_coords(expver=[1, 5]).transpose("time", ...), path)


def in_group(axes_in):
    def write(path):
        save(sea().drop_vars("sst"), path, group=axes_in)
        return save(sea().drop_vars(DIMENSIONS), path, group="model/ocean", mode="a")

    return write


QUIRKS = {
    "ice": coded(-1000),
    "nines": coded(99.99),
    "negative nines": coded(-9.99),
    "two codes": coded(np.resize([-999.9, 9999], SHAPE)),
    "default float": coded(9.96921e36),
    "default short": packed("int16", -32767),
    "default unsigned": packed("uint16", 65535, offset=0.0),
    "default int": packed("int32", -2147483647),
    "packed nines": packed("int16", -9999),
    "ghrsst": flagged(
        "quality_level",
        [3, 4, 5],
        [0, 1, 2],
        link=False,
        flag_values=np.arange(6),
        flag_meanings=GHRSST,
    ),
    "argo": flagged("SST_QC", [0, 1, 2, 8], [3, 4, 9], link=False, conventions="Argo table 2"),
    "values as text": flagged(
        "check", [1, 2], [4], flag_values="1b, 2b, 4b", flag_meanings="PASS NOT_EVALUATED FAIL"
    ),
    "bits": flagged(
        "status", [0, 1, 4], [2, 3, 7], flag_masks=[1, 2, 4], flag_meanings="day cloudy cloud_free"
    ),
    "bit fields": flagged(
        "status",
        [1, 2, 5],
        [3, 7],
        flag_masks=[3, 3, 3],
        flag_values=[1, 2, 3],
        flag_meanings="good not_bad bad",
    ),
    "own flags": with_own_flags,
    "versions": in_versions,
    "axes in the root": in_group(None),
    "axes in a sibling": in_group("model/grid"),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_the_values_are_those_of_the_clean_file(tmp_path, quirk):
    path = QUIRKS[quirk](tmp_path / "in.nc")
    (clean,) = open_cubes([sea()])
    for variables in ([], ["sst"]):
        (cube,) = open_cubes([path], variables)
        only_gaps = cube.at_steps(slice(1)).read_level(np.array([0]))
        assert np.isnan(only_gaps).all()
        np.testing.assert_allclose(cube.read_level(), clean.read_level(), rtol=1e-6)
        assert list(cube.time.labels()) == list(clean.time.labels())


@pytest.mark.parametrize(
    "quirk", ["ice", "default short", "ghrsst", "versions", "axes in a sibling"]
)
def test_algorithms_give_the_results_of_the_clean_file(run, tmp_path, quirk):
    paths = QUIRKS[quirk](tmp_path / "in.nc"), save(sea(), tmp_path / "clean.nc")
    means = [table_of(run("regionseries", INPUT=path)["OUTPUT"]) for path in paths]
    assert list(means[0]) == list(means[1])
    np.testing.assert_allclose(means[0].sst, means[1].sst, rtol=1e-6)
    maps = [bands_of(run("correlationmap", INPUT=p, POINT="10.4,0")["OUTPUT"]) for p in paths]
    np.testing.assert_allclose(maps[0]["sst"], maps[1]["sst"], atol=1e-4)


@pytest.mark.parametrize(
    ("quirk", "told"),
    [("ice", "sst: -1000 is"), ("default short", "sst: -32767 is"), ("bits", "marks as cloudy ")],
)
def test_the_log_says_what_became_a_gap(tmp_path, quirk, told):
    log = []
    progress = Progress(inform=log.append, warn=log.append)
    open_cubes([QUIRKS[quirk](tmp_path / "in.nc")], progress=progress)[0].read_level()
    (message,) = log
    assert told in message


def test_a_file_of_only_codes_is_judged_with_the_others(tmp_path):
    dataset = sea(gaps=99)
    dataset.sst[7] = 99
    for step in range(12):
        save(dataset.isel(time=[step]), tmp_path / f"{step}.nc")
    (cube,) = open_cubes([tmp_path])
    assert np.isnan(cube.at_steps(slice(7, 8)).read_level()).all()


@pytest.mark.parametrize(
    ("declared", "count", "gaps"), [({}, 50, 50), ({}, 1, 0), ({"_FillValue": -32768}, 50, 0)]
)
def test_a_default_fill_where_the_packed_values_start(tmp_path, declared, count, gaps):
    stored = np.linspace(-32766, 32767, np.prod(SHAPE)).astype("int16")
    stored[1000 : 1000 + count] = -32767
    dataset = dataset_of({"sst": stored.reshape(SHAPE)})
    dataset.sst.attrs = {"scale_factor": 0.0004, "add_offset": 11.0, **declared}
    (cube,) = open_cubes([save(dataset, tmp_path / "in.nc")])
    assert np.isnan(cube.read_level()).sum() == gaps


@pytest.mark.parametrize(
    ("meaning", "is_gap"),
    [
        *((bad, True) for bad in ("questionable", "out_of_range", "did_not_pass", "erroneous")),
        *((good, False) for good in ("no_invalid_input", "passed", "bad_data_filled")),
    ],
)
def test_the_meaning_of_a_flag_decides(meaning, is_gap):
    marked = np.broadcast_to(np.int8([0, 1]), (6, 2, 2))
    dataset = dataset_of({"v": 100.0 * marked + 1 + 0.01 * smooth_field(6, (2, 2)), "v_qc": marked})
    dataset.v_qc.attrs = {"flag_values": [0, 1], "flag_meanings": f"good {meaning}"}
    assert api.region_series(dataset).table.v[0] == pytest.approx(1 if is_gap else 51, abs=0.1)


def test_flags_are_refused_as_a_series(tmp_path):
    with pytest.raises(InputError, match="holds flags"):
        open_cubes([QUIRKS["bits"](tmp_path / "in.nc")], ["status"])


def test_groups_keep_their_own_variables_and_grids(tmp_path):
    path = save(sea(), tmp_path / "in.nc", group="day")
    save((sea() - 1).isel(lon=slice(5)).assign(ice=lambda d: d.sst), path, group="night", mode="a")
    shapes = {cube.name: cube.grid.shape for cube in open_cubes([path])}
    assert shapes == {"day/sst": (8, 9), "night/sst": (8, 5), "ice": (8, 5)}
    for shown, name in (("/night/sst", "night/sst"), ("/night/ice", "ice")):
        (cube,) = open_cubes([CubeSource.of_layer(f'NETCDF:"{path}":{shown}', "")])
        assert cube.name == name
        np.testing.assert_array_equal(cube.read_level()[:, -1], sea().sst[:, -1, 4] - 1)
    with pytest.raises(InputError, match="Choose from: day/sst"):
        open_cubes([path], ["sst"])


def test_a_code_in_one_corner_of_a_file_chunked_along_time(tmp_path, monkeypatch):
    monkeypatch.setattr("shelfsea.algorithms.io.cubes.codes._MOST_VALUES", 100)
    chunks = {"sst": {"chunksizes": (SHAPE[0], 2, 2)}}
    (cube,) = open_cubes([save(sea(gaps=99), tmp_path / "in.nc", encoding=chunks)])
    assert np.isnan(cube.read_level(np.array([0]))).all()
    assert np.isnan(cube.read_level()).sum() == IS_GAP.sum()


@pytest.mark.parametrize(("code", "depth", "is_gap"), [(-999, 50, True), (-1000, 999, False)])
def test_a_raster_follows_the_rule_as_a_cube_and_as_a_seabed(run, tmp_path, code, depth, is_gap):
    values = np.linspace(-depth, -5, 400).round().reshape(20, 20)
    values[:5, :5] = code
    write_raster(tmp_path / "bed.tif", utm((20, 20), 100, 100), {"a": values, "b": values})
    (cube,) = open_cubes([tmp_path / "bed.tif"])
    assert np.isnan(cube.read_level()).sum() == 50 * is_gap
    slope = bands_of(run("terrain", INPUT=tmp_path / "bed.tif")["OUTPUT"])["slope"]
    assert np.isnan(slope[2, 2]) == is_gap

"""`lengthscales`, and the circles and anomalies that must agree with it, through QGIS."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from qgis.core import QgsDistanceArea, QgsProcessingException

from shelfsea.algorithms.example.fields import disc_length
from shelfsea.tests.networks import plain
from shelfsea.tests.support import bands_of, polygon_layer, qgis_process, table_of
from shelfsea.tests.synthetic import CELL_KM, dataset_of, save, smooth_field

SIGMA = 3


@pytest.fixture(scope="module")
def field():
    return smooth_field(300, (50, 60), (SIGMA, SIGMA))


@pytest.fixture(scope="module")
def cube(field, tmp_path_factory):
    return save(dataset_of({"sst": field}), tmp_path_factory.mktemp("cube") / "sst.nc")


def medians(run, **parameters):
    results = run("lengthscales", OUTPUT_TABLE="memory:", **parameters)
    return table_of(results["OUTPUT_TABLE"]).median_km.to_numpy()


def test_amm7_nitrate(data, tmp_path):
    results = qgis_process(
        "lengthscales",
        INPUT=sorted((data / "amm7").glob("amm7_*.nc"), reverse=True),
        OUTPUT=tmp_path / "lengths.tif",
        OUTPUT_TABLE=tmp_path / "lengths.csv",
    )
    table, bands = table_of(results["OUTPUT_TABLE"]), bands_of(results["OUTPUT"])
    assert list(table) == [
        "variable",
        "threshold",
        "mean_km",
        "median_km",
        "unreached_share",
        "cells",
    ]
    assert list(bands) == ["N3_n r=0.5", "N3_n r=0.6", "N3_n r=0.7"]
    assert table.median_km.tolist() == pytest.approx([19.8, 15.95, 11.6], abs=0.05)
    assert [np.median(band) for band in bands.values()] == pytest.approx(
        table.median_km.tolist(), rel=1e-3
    )


def test_seine_oxygen_flags_the_cells_that_never_reach_a_threshold(data, tmp_path):
    outputs = {"OUTPUT": "l.tif", "OUTPUT_UNREACHED": "u.tif", "OUTPUT_TABLE": "t.csv"}
    outputs = {name: tmp_path / file for name, file in outputs.items()}
    qgis_process("lengthscales", INPUT=data / "seine", VARIABLES="o2", **outputs)
    table = table_of(outputs["OUTPUT_TABLE"])
    assert table.unreached_share.tolist() == pytest.approx([0.64, 0, 0], abs=1e-3)
    assert table.median_km.tolist() == pytest.approx([np.nan, 40.0, 23.0], rel=0.005, nan_ok=True)
    flags, lengths = (
        bands_of(outputs[name])["o2 r=0.5"] for name in ("OUTPUT_UNREACHED", "OUTPUT")
    )
    assert (flags == 1).sum() == 64
    assert np.array_equal(flags == 0, np.isfinite(lengths))


def test_planted_lengths_come_back(run, cube):
    sigma_km, thresholds = SIGMA * CELL_KM, np.array([0.5, 0.6, 0.7])
    disc = medians(run, INPUT=cube, ANOMALY=1)
    # The cells in a circle only approximate its area.
    assert disc == pytest.approx([disc_length(sigma_km, value) for value in thresholds], rel=0.04)
    at_ring = 2 * sigma_km * np.sqrt(-np.log(2 * np.sin(np.pi * thresholds / 6)))
    assert medians(run, INPUT=cube, ANOMALY=1, MEASURE=1) == pytest.approx(at_ring, rel=0.04)


def test_the_example_sea_has_its_true_lengths(run, example):
    truth = pd.read_csv(example / "true_lengths.csv").query("threshold == 0.6")
    bands = bands_of(run("lengthscales", INPUT=example / "ocean.nc", THRESHOLDS="0.6")["OUTPUT"])
    # The truth holds inside a region; the fronts between regions shorten the rest.
    found = [np.nanquantile(band, 0.7) for band in bands.values()]
    assert found == pytest.approx(truth.length_km.tolist(), rel=0.08)


def test_kelvin_equals_celsius(run, field, tmp_path):
    both = dataset_of({"c": field[:90] + 12, "k": field[:90] + np.float32(285.15)})
    bands = bands_of(run("lengthscales", INPUT=save(both, tmp_path / "t.nc"))["OUTPUT"])
    # float32 rounds kelvin by 1.5e-5, which swaps a few pairs of nearly equal ranks.
    assert bands["k r=0.6"] == pytest.approx(bands["c r=0.6"], rel=5e-3)
    assert np.median(bands["k r=0.6"]) == pytest.approx(np.median(bands["c r=0.6"]), rel=1e-4)


def test_unreached_cells_never_get_the_largest_radius(run, cube):
    results = run("lengthscales", INPUT=cube, MAX_RADIUS=25, OUTPUT_TABLE="memory:")
    assert all(np.isnan(band).all() for band in bands_of(results["OUTPUT"]).values())
    assert table_of(results["OUTPUT_TABLE"]).unreached_share.tolist() == [1, 1, 1]


def test_mask_and_margin_leave_cells_out(run, cube):
    mask = polygon_layer("POLYGON((9 -3, 11.95 -3, 11.95 3, 9 3, 9 -3))", "EPSG:3857")
    lengths = bands_of(run("lengthscales", INPUT=cube, MASK=mask, MARGIN=2)["OUTPUT"])["sst r=0.7"]
    expected = np.zeros(lengths.shape, bool)
    expected[2:-2, 2:20] = True
    assert np.array_equal(np.isfinite(lengths), expected)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"INPUT": "absent.nc"}, "There is no file absent.nc"),
        ({"INPUT": __file__}, "cannot be read as a raster"),
        ({"INPUT": None}, "Give files in INPUT"),
        ({"VARIABLES": "chl"}, "no variable chl in sst.nc. Choose from: sst"),
        ({"THRESHOLDS": "0,5"}, "between 0 and 1"),
        ({"THRESHOLDS": "half"}, "Give numbers"),
        ({"START": "2030"}, "runs from 2001-01-01 to 2001-10-27"),
        ({"END": "01/02/2001"}, "is not a date"),
        ({"END": "2001-01-15"}, "needs at least 8"),
        ({"DEPTH": 50}, "no levels at fixed depths"),
        ({"MAX_RADIUS": 2}, "less than the cells' spacing"),
        ({"MARGIN": 40}, "leaves nothing"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(run, cube, tmp_path, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("lengthscales", **{"INPUT": cube, **parameters}, OUTPUT=tmp_path / "l.tif")
    assert list(tmp_path.iterdir()) == []


def test_the_command_line_gives_a_message_and_no_traceback(cube, tmp_path):
    printed = qgis_process(
        "lengthscales", False, INPUT=cube, VARIABLES="chl", OUTPUT=tmp_path / "l.tif"
    )
    assert "no variable chl" in printed
    assert "Traceback" not in printed


def test_correlation_map_and_circles_agree_with_the_length_map(run, field, cube):
    row, column, point = 20, 30, "13.0,0.45 [EPSG:4326]"
    results = run("correlationmap", INPUT=cube, ANOMALY=1, POINT=point, OUTPUT_CIRCLES="memory:")
    along_row = plain.correlations(field[:, row])[column]
    assert bands_of(results["OUTPUT"])["sst"][row] == pytest.approx(along_row, abs=1e-5)

    lengths = bands_of(run("lengthscales", INPUT=cube, ANOMALY=1)["OUTPUT"])
    expected = [band[row, column] for band in lengths.values()]
    circles = results["OUTPUT_CIRCLES"]
    assert table_of(circles).length_km.tolist() == pytest.approx(expected, rel=1e-4)
    ruler = QgsDistanceArea()
    ruler.setEllipsoid("WGS84")
    drawn = [ruler.measureLength(f.geometry()) / 2000 / np.pi for f in circles.getFeatures()]
    assert drawn == pytest.approx(expected, rel=0.005)


def test_anomalies_are_a_cf_file_that_gives_the_same_lengths(run, field, cube, tmp_path):
    path = run("anomalies", INPUT=cube, OUTPUT=tmp_path / "a.nc")["OUTPUT"]
    with xr.open_dataset(path, engine="h5netcdf") as saved:
        assert str(saved.time.values[0])[:10] == "2001-01-06"
        expected = plain.running_scores(field[:, 7], np.arange(300), 10)
        assert saved.sst.sel(lat=1.75, method="nearest").values == pytest.approx(expected, abs=1e-5)
    assert medians(run, INPUT=path, ANOMALY=1) == pytest.approx(medians(run, INPUT=cube))


def test_anomalies_arrive_on_the_canvas(load, cube):
    layer = load("anomalies", INPUT=cube)["Anomalies: sst"]
    assert (layer.bandCount(), layer.renderer().type()) == (290, "singlebandpseudocolor")
    assert layer.crs().isGeographic()
    assert layer.extent().toString(2) == "9.95,-2.50 : 15.95,2.50"

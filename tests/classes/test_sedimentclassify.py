"""`sedimentclassify` through QGIS."""

import numpy as np
import pytest
import rasterio
from qgis.core import QgsProcessingException

from shelfsea.algorithms.sediment.schemes import EUNIS, SCHEMES
from shelfsea.tests.classes.cases import PERCENT, only_band
from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.support import table_of


@pytest.mark.parametrize(("index", "scheme"), list(enumerate(SCHEMES)))
def test_a_class_raster_carries_its_legend(load, tmp_path, index, scheme):
    source = save_raster(tmp_path / "parts.tif", PERCENT)
    (layer,) = load("sedimentclassify", INPUT=source, SCHEME=index).values()
    np.testing.assert_array_equal(only_band(layer.source()), scheme.classify(*PERCENT))
    legend = [(c.value, c.label, c.color.name()) for c in layer.renderer().classes()]
    assert legend == scheme.legend()
    with rasterio.open(layer.source()) as dataset:
        assert bytes(dataset.colormap(1)[1][:3]).hex() == scheme.classes[0].colour[1:]


@pytest.mark.parametrize(
    ("values", "names", "settings"),
    [
        (PERCENT / 100, (), {}),
        (PERCENT[::-1], ("Gravel (%)", "pct_sand", "MUD"), {}),
        (PERCENT[::-1], ("gravel", "sand", "Schlick"), {}),
        (PERCENT[::-1], ("gravier", "sable", "vase"), {}),
        (PERCENT[[1, 1, 2, 0]], (), {"MUD_BAND": 4, "SAND_BAND": 1, "GRAVEL_BAND": 3}),
    ],
)
def test_bands_are_found(run, tmp_path, values, names, settings):
    results = run(
        "sedimentclassify", INPUT=save_raster(tmp_path / "a.tif", values, names=names), **settings
    )
    np.testing.assert_array_equal(only_band(results["OUTPUT"]), EUNIS.classify(*PERCENT))


def test_bands_with_unknown_names_are_not_taken_by_order(run, tmp_path):
    german = save_raster(tmp_path / "a.tif", PERCENT[::-1], names=("Kies", "Sand", "Schlick"))
    with pytest.raises(QgsProcessingException, match="its bands are: Kies, Sand, Schlick"):
        run("sedimentclassify", INPUT=german)


def test_rock_and_areas_on_a_lon_lat_grid(run, tmp_path):
    sand = np.zeros((3, 20, 20), np.float32)
    sand[1] = 100
    source = save_raster(tmp_path / "parts.tif", sand, lon_lat((20, 20), 0.1, north=1))
    rock = save_raster(tmp_path / "rock.tif", np.uint8([[1, 0]]), lon_lat((1, 2), 1, north=1))
    outputs = {"OUTPUT_TABLE": tmp_path / "areas.csv", "OUTPUT_REPORT": tmp_path / "report.html"}
    results = run("sedimentclassify", INPUT=source, ROCK=rock, **outputs)
    table = table_of(results["OUTPUT_TABLE"])
    assert table["cells"].tolist() == [0, 300, 0, 0, 100]
    # The rock covers a degree square at the equator.
    assert table["area_km2"][4] == pytest.approx(12_308.8, rel=1e-4)
    assert "sand and muddy sand, on 75%" in outputs["OUTPUT_REPORT"].read_text(encoding="utf-8")


def test_rasters_that_are_not_fractions(run, tmp_path):
    for name, values, message in [
        ("two", PERCENT[:2], "one band each"),
        ("four", PERCENT[[0, 1, 2, 2]], "one band each"),
        ("other", PERCENT * 7, "sum to 100% or to 1 in only 0"),
        ("empty", PERCENT * np.nan, "0 of 0"),
    ]:
        with pytest.raises(QgsProcessingException, match=message):
            run("sedimentclassify", INPUT=save_raster(tmp_path / f"{name}.tif", values))


def test_a_probability_of_rock_serves_as_a_mask(run, tmp_path):
    source = save_raster(tmp_path / "parts.tif", PERCENT[:, 1:2, :3])
    rock = save_raster(tmp_path / "rock.tif", np.float32([[0.002, 0.4, 0.9]]))
    codes = only_band(run("sedimentclassify", INPUT=source, ROCK=rock)["OUTPUT"])
    assert (codes == EUNIS.rock.code).tolist() == [[False, False, True]]

"""A click on a result goes back to the very settings and inputs that made it."""

from dataclasses import replace

from qgis.core import QgsCoordinateReferenceSystem, QgsPointXY, QgsProperty, QgsRasterLayer

from shelfsea.algorithms.progress import SILENT
from shelfsea.tests.rasters import lon_lat, save_raster
from shelfsea.tests.support import GRAIN_FIELDS, click, table_of
from shelfsea.tests.synthetic import smooth_field
from shelfsea.ui.explore import sediment
from shelfsea.ui.explore.cube import CubeExplorer
from shelfsea.ui.recipe import Recipe


def test_a_crs_set_on_the_layer_and_a_setting_from_an_expression(run, tmp_path):
    field = smooth_field()
    frame = replace(lon_lat(field.shape[1:]), crs="")
    layer = QgsRasterLayer(str(save_raster(tmp_path / "sst.tif", field, frame)))
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:4326"))
    results = run(
        "correlationmap",
        LAYERS=[layer],
        POINT="0.85,59.35 [EPSG:4326]",
        THRESHOLDS=QgsProperty.fromExpression("0.4 + 0.4"),
        OUTPUT=tmp_path / "map.tif",
        OUTPUT_CIRCLES="memory:",
    )
    (length_km,) = table_of(results["OUTPUT_CIRCLES"]).length_km
    caption = click(CubeExplorer(), results["OUTPUT"], 0.85, 59.35)
    assert caption.endswith(f": {length_km:.1f} km at 0.8.")


def test_a_number_that_came_as_text_from_the_command_line(run, example, tmp_path):
    stress = [example / "bed_stress.tif"]
    samples = example / "samples.geojson"
    trained = run("sedimenttrain", INPUT=samples, **GRAIN_FIELDS, PREDICTORS=stress, TREES=5)
    path = tmp_path / "map.tif"
    run("sedimentpredict", MODEL=trained["OUTPUT"], PREDICTORS=stress, TRACE="2", OUTPUT=path)
    assert Recipe.of(QgsRasterLayer(str(path))).values["TRACE"] == 2
    lon, lat = table_of(samples).loc[0, ["longitude", "latitude"]]
    assert click(sediment, path, lon, lat).startswith("Mud: ")


def test_a_result_that_the_first_release_saved(run, example, tmp_path):
    """Its recipe has whole numbers as floats, and the depth as a number."""
    values = {"VARIABLES": ["oxygen"], "DEPTH": 0.0, "ANOMALY": 0, "WINDOW": 20.0, "MARGIN": 0.0}
    values |= {"THRESHOLDS": "0.6", "MEASURE": 0, "LAYER_CRS": []}
    files = {"INPUT": [str(example / "ocean.nc")], "LAYERS": [], "OUTPUT": ["l.tif"]}
    recipe = Recipe("lengthscales", values, files)
    layer = QgsRasterLayer(str(example / "bathymetry.tif"))
    caption = CubeExplorer().question(layer, recipe, QgsPointXY(-33, 45))(SILENT).caption
    circles = run(
        "correlationmap",
        INPUT=files["INPUT"],
        VARIABLES="oxygen",
        WINDOW=20,
        THRESHOLDS="0.6",
        POINT="-33,45 [EPSG:4326]",
        OUTPUT_CIRCLES="memory:",
    )["OUTPUT_CIRCLES"]
    assert caption.endswith(f": {table_of(circles).length_km[0]:.1f} km at 0.6.")

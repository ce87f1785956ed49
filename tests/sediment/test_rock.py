"""Rock on a sediment map: from polygons, a raster or points."""

import numpy as np
import rasterio
import shapely

from shelfsea.algorithms.io.sediment_maps import RockMask
from shelfsea.tests.rasters import lon_lat
from shelfsea.tests.sediment.results import outputs, scores_of, stacked
from shelfsea.tests.support import geojson


def test_rock_from_polygons_and_from_a_raster(run, model, rasters, save, tmp_path):
    with rasterio.open(rasters[0]) as dataset:
        (west, north), (east, south) = (
            dataset.xy(60, 20, offset="ul"),
            dataset.xy(70, 50, offset="ul"),
        )
        mask = np.zeros(dataset.shape, np.uint8)
    areas = geojson(tmp_path / "reef.geojson", shapely.box(west, south, east, north))
    mask[90:95, 10:30] = 1
    rock = {"ROCK_AREAS": areas, "ROCK_MASK": save("mask.tif", mask, like=rasters[0])}
    result = run("sedimentpredict", MODEL=model, PREDICTORS=rasters, **rock, **outputs("EUNIS"))
    mask[60:70, 20:50] = 1
    np.testing.assert_array_equal(stacked(result["OUTPUT_EUNIS"])[0] == 5, mask)
    assert np.isnan(stacked(result["OUTPUT"])[:, mask == 1]).all()


def test_rock_from_presence_points(run, inputs, rasters, samples, tmp_path):
    stress = stacked(rasters[1])[0]
    limit = np.nanquantile(stress, 0.9)
    with rasterio.open(rasters[1]) as dataset:
        is_rock = np.ravel(list(dataset.sample(samples[["longitude", "latitude"]].values))) > limit
    samples[~is_rock].to_csv(tmp_path / "s.csv", index=False)
    places = samples[is_rock][["longitude", "latitude"]].values.tolist()
    rock = geojson(tmp_path / "rock.geojson", *shapely.points(places))
    given = inputs | {"INPUT": tmp_path / "s.csv", "ROCK_POINTS": rock}
    trained = run("sedimenttrain", **given, **outputs("METRICS"))
    wanted = outputs("EUNIS", "ROCK")
    result = run("sedimentpredict", MODEL=trained["OUTPUT"], PREDICTORS=rasters, **wanted)
    mapped = stacked(result["OUTPUT_EUNIS"])[0] == 5
    assert (mapped & (stress > limit)).sum() / (mapped | (stress > limit)).sum() > 0.85
    np.testing.assert_array_equal(mapped, stacked(result["OUTPUT_ROCK"])[0] >= 0.5)
    assert scores_of(trained)["oob", "rock", "sensitivity"] > 0.9


def test_rock_areas_meet_a_grid_whose_longitudes_run_to_360():
    grid = lon_lat((1, 36), 10, west=0, north=5)
    is_rock = RockMask(grid, polygons=[shapely.box(-10, -5, 10, 5)]).block(
        slice(0, 1), slice(0, 36)
    )
    assert np.flatnonzero(is_rock).tolist() == [0, 35]

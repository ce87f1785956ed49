"""The proposals for the next survey. `make validity` shows that they improve the map."""

from pathlib import Path

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms.io.model_file import read_model
from shelfsea.algorithms.progress import SILENT
from shelfsea.algorithms.survey_design import process
from shelfsea.algorithms.survey_design.proposals import greedy
from shelfsea.tests.rasters import rough, save_raster
from shelfsea.tests.support import polygon_layer, table_of

PROCESS = process.Process(0.5, 0.3, 0.3, 1.0, 0.2)


def scattered(random, count):
    return process.Locations(random.random((count, 2)), random.standard_normal((count, 1)))


@given(st.integers(0, 10**6))
def test_each_choice_is_the_best_when_every_cell_is_tried_afresh(seed):
    random = np.random.default_rng(seed)
    points, weights = scattered(random, 17), random.random(12)
    cells = points.chosen(np.arange(12))

    def left(new):
        samples = points.chosen(np.array([*range(12, 17), *new]))
        return weights @ PROCESS.remaining_covariance(samples, cells).diagonal()

    covariance = PROCESS.remaining_covariance(points.chosen(np.arange(12, 17)), cells)
    chosen, gains = greedy(covariance, weights, PROCESS.noise, 3, SILENT)
    for rank in range(3):
        before = chosen[:rank].tolist()
        assert chosen[rank] == min({*range(12)} - {*before}, key=lambda c: left([*before, c]))
    total = left([]) + PROCESS.noise * weights.sum()
    assert gains.sum() == pytest.approx((left([]) - left(chosen)) / total)


def test_thinning_many_samples_keeps_the_pattern_of_error(monkeypatch):
    random = np.random.default_rng(0)
    samples, cells = scattered(random, 400), scattered(random, 100)
    samples.plane_km[:350] *= 0.3
    exact = PROCESS.remaining_covariance(samples, cells).diagonal()
    monkeypatch.setattr(process, "_MOST_CONDITIONED", 150)
    thinned = PROCESS.remaining_covariance(samples, cells).diagonal()
    np.testing.assert_allclose(thinned, exact, atol=0.03)


@pytest.mark.parametrize("target", ["mud", "kind"])
def test_a_half_without_samples_gets_most_proposals(survey, target):
    samples, predictors = survey
    samples = samples.assign(kind=np.where(samples.mud > 10, "muddy", "clean"))
    north = samples[samples.geometry.y > 45.8]
    model = api.property_train(north, target=target, predictors=predictors, trees=20)
    found = api.next_samples(model, predictors, count=12)
    assert found.points["rank"].tolist() == list(range(1, 13))
    # The south is 53% of the sea, and gets half of the proposals if it has its samples.
    assert (found.points.latitude < 45.8).mean() > 0.8
    assert "12 positions are proposed" in found.report()


def test_proposals_keep_to_an_area_in_any_crs(load, mapped, survey):
    area = shapely.Polygon([(-37, 44), (-36, 44), (-37, 45)])
    inputs = {"MODEL": mapped["MODEL"], "PREDICTORS": survey[1]}
    (layer,) = load("nextsamples", **inputs, AREA=polygon_layer(area.wkt, "EPSG:32625")).values()
    points = table_of(layer)
    assert len(points.drop_duplicates(["longitude", "latitude"])) == 20
    assert shapely.contains_xy(area, points.longitude, points.latitude).all()
    assert layer.labeling().settings().fieldName == "rank"


@pytest.mark.parametrize(
    ("area", "message"),
    [
        (shapely.box(0, 0, 1, 1), "outside the map"),
        (shapely.box(-30.6, 47.5, -30.1, 47.9), "Fewer than ten cells"),
        (shapely.box(-37, 44, -36.85, 44.1), "COUNT is 50, but only"),
        (shapely.Point(-37, 44), "has no polygons"),
    ],
)
def test_an_area_without_room_is_refused(mapped, survey, area, message):
    with pytest.raises(api.InputError, match=message):
        api.next_samples(mapped["MODEL"], survey[1], count=50, area=area)


def test_a_model_of_format_1_goes_by_its_predictors(tmp_path):
    model = read_model(Path(__file__).parents[1] / "sediment" / "format_1.npz")
    # Whole numbers from 0 to 2, since one predictor is categorical.
    rasters = [
        save_raster(tmp_path / f"{predictor.name}.tif", rough((9, 9), seed=seed) % 3 // 1)
        for seed, predictor in enumerate(model.predictors)
    ]
    found = api.next_samples(model, rasters, count=5, grid=rasters[0])
    assert "holds no positions" in found.log.warnings[0]
    assert len(found.points) == 5
    assert "<h1>" in found.report()
    sheet = api.print_layout(rasters[0], model=model).sheet
    assert sheet.samples is None
    assert "holds no scores" in sheet.score

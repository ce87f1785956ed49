"""The model file. The stored ones must always open, and give the maps that they gave.

format_1.npz holds a `small_model`. format_2.npz holds an ensemble that uses position, and
format_2_maps.npz its maps of `PLACED_CELLS`.
"""

import io
import json
import zipfile
from dataclasses import replace
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.grids.frame import Frame
from shelfsea.algorithms.io.model_file import read_model, write_model
from shelfsea.algorithms.sediment.mapping import Mapper, Product
from shelfsea.algorithms.sediment.model import Settings, Training
from shelfsea.algorithms.sediment.rock import fit_rock
from shelfsea.algorithms.sediment.survey import Predictor, Survey, encode
from shelfsea.reports.seabed_words import model_summary

STORED = Path(__file__).with_name("format_1.npz")
# Depth and zone: shallow and deep in each of the two zones of sediment, and a cell of rock.
CELLS = np.array([[[10, 90, 10, 90, -50]], [[3, 3, 7, 7, 3]]], np.float32)
# The same cells with their kilometres east and north: among the samples, and then far from them.
PLACED_CELLS = np.vstack([CELLS, [[[2, 8, 5, 14, 300]], [[3, 1, 9, 5, 0]]]], dtype=np.float32)


def small_model():
    """Mud is 10% above 50 m and 60% below; gravel is 0% in zone 3 and 30% in zone 7."""
    depth, zone = np.linspace(0, 100, 120), np.tile([3.0, 7.0], 60)
    mud, gravel = np.where(depth < 50, 10, 60), np.where(zone == 7, 30, 0)
    predictors = [Predictor("depth"), Predictor.categorical("zone", zone)]
    percent = np.array([mud, 100 - mud - gravel, gravel], float)
    survey = Survey(predictors, encode(predictors, [depth, zone]), percent, np.arange(120))
    model, _ = Training(survey, Settings(trees=8, tries=2)).fit()
    rock, _ = fit_rock(survey, encode(predictors, [-20 - depth[:30], zone[:30]]).features, 8, 0)
    grid = Frame(Affine(100, 0, 5e5, 0, -100, 6e6), "EPSG:32631", 1, 5)
    return replace(model, rock=rock, grid=grid)


def maps_of(model, cells=CELLS):
    return Mapper(model, set(Product) - {Product.NUMBER, Product.CLASSES}).map_block(cells)


def rewritten(path, name, change, original=STORED):
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(path, "w") as target:
        for member in source.namelist():
            content = source.read(member)
            if member == name == "model.json":
                content = json.dumps(change(json.loads(content)))
            elif member == name:
                np.save(saved := io.BytesIO(), change(np.load(io.BytesIO(content))))
                content = saved.getvalue()
            target.writestr(member, content)
    return path


def test_the_stored_model_opens_and_gives_its_planted_answers():
    model = read_model(STORED)
    maps = maps_of(model)
    expected = [[10, 60, 10, 60, np.nan], [90, 40, 60, 10, np.nan], [0, 0, 30, 30, np.nan]]
    np.testing.assert_allclose(maps[Product.FRACTIONS][:, 0], expected, atol=1e-3)
    assert maps[Product.EUNIS].ravel().tolist() == [2, 1, 4, 4, 5]
    assert (model.grid.crs, model.predictors[1].categories) == ("EPSG:32631", (3, 7))


def test_the_stored_ensemble_gives_its_stored_maps():
    maps = maps_of(read_model(STORED.with_name("format_2.npz")), PLACED_CELLS)
    with np.load(STORED.with_name("format_2_maps.npz")) as expected:
        assert set(expected) == {product.name for product in maps}
        for product, image in maps.items():
            np.testing.assert_allclose(image, expected[product.name], rtol=1e-3, atol=1e-2)


def test_format_1_keeps_its_maps_in_format_2_and_says_that_it_has_no_scores(tmp_path):
    write_model(tmp_path / "m.npz", read_model(STORED))
    again = read_model(tmp_path / "m.npz")
    for product, image in maps_of(read_model(STORED)).items():
        np.testing.assert_array_equal(maps_of(again)[product], image)
    assert again.places is None
    assert "holds no scores" in model_summary(again)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("plane_km.npy", lambda plane: plane[1:]),
        ("weights.npy", lambda weights: weights[1:]),
        ("position_columns.npy", lambda columns: np.where(columns == 0, np.int8(10), columns)),
        (
            "model.json",
            lambda header: header | {"ensemble": header["ensemble"] | {"exponents": {}}},
        ),
    ],
)
def test_an_ensemble_whose_parts_do_not_fit_is_refused(model, tmp_path, name, change):
    with pytest.raises(InputError, match="damaged"):
        read_model(rewritten(tmp_path / "m.npz", name, change, model))


def test_a_model_survives_the_trip_through_its_file(tmp_path):
    model = small_model()
    write_model(tmp_path / "m.npz", model)
    again = read_model(tmp_path / "m.npz")
    assert (again.settings, again.grid) == (model.settings, model.grid)
    for product, image in maps_of(model).items():
        np.testing.assert_array_equal(maps_of(again)[product], image)
    with np.load(tmp_path / "m.npz", allow_pickle=False) as arrays:
        np.testing.assert_array_equal(arrays["percent"], model.measured)


def test_a_newer_format_asks_for_an_update(tmp_path):
    with pytest.raises(InputError, match=r"format 3.*Update the plugin"):
        read_model(rewritten(tmp_path / "m.npz", "model.json", lambda h: h | {"version": 3}))


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("model.json", lambda header: header | {"predictors": header["predictors"][:1]}),
        ("model.json", lambda header: header | {"settings": header["settings"] | {"trees": 9}}),
        ("model.json", lambda header: [header]),
        ("sediment_members.npy", lambda members: members + 1),
        ("sediment_columns.npy", lambda columns: np.where(columns == 0, np.int8(3), columns)),
        ("sediment_columns.npy", lambda columns: columns[::-1]),
        ("rock_draws.npy", lambda draws: draws[1:]),
        ("percent.npy", lambda percent: percent.astype(object)),
    ],
)
def test_parts_that_do_not_fit_together_are_refused(tmp_path, name, change):
    with pytest.raises(InputError, match="damaged"):
        read_model(rewritten(tmp_path / "m.npz", name, change))


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 255))
def test_a_cut_or_a_changed_byte_is_refused_or_harmless(tmp_path_factory, place, flip):
    """A `flip` of 0 would change nothing, so it stands for a cut at that place."""
    content, path = bytearray(STORED.read_bytes()), tmp_path_factory.getbasetemp() / "changed.npz"
    index = int(place * len(content))
    content[index] ^= flip
    path.write_bytes(content if flip else content[:index])
    try:
        model = read_model(path)
    except InputError as error:
        assert "cut off or damaged" in str(error)
    else:
        assert flip
        ours, intact = (maps_of(m)[Product.INTERVALS] for m in (model, read_model(STORED)))
        np.testing.assert_array_equal(ours, intact)


def test_a_result_its_model_and_its_file_give_the_same_map(example, rasters, tmp_path):
    points = gpd.read_file(example / "samples.geojson")[::4]
    trained = api.sediment_train(
        points.to_crs(3857),
        mud="mud",
        sand="sand",
        gravel="gravel",
        predictors=rasters,
        trees=10,
        output=tmp_path / "m.npz",
    )
    maps = [
        api.sediment_predict(model, rasters)
        for model in (trained, trained.model, tmp_path / "m.npz")
    ]
    for other in maps[1:]:
        np.testing.assert_array_equal(other.fractions, maps[0].fractions)
        np.testing.assert_array_equal(other.intervals, maps[0].intervals)
        assert other.summary == maps[0].summary
    assert maps[0].fractions.band.values.tolist() == ["mud", "sand", "gravel"]
    assert maps[0].summary.startswith(trained.summary)
    assert trained.points.crs == "EPSG:3857"
    stored = read_model(tmp_path / "m.npz")
    np.testing.assert_allclose([stored.places.x, stored.places.y], points.get_coordinates().T)
    assert stored.assessment.table().equals(trained.metrics)

"""`networklengthscales`."""

import numpy as np
import pytest
from scipy import ndimage

from shelfsea import api
from shelfsea.tests.support import TEMPORARY, bands_of, table_of
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def test_the_factor_finds_where_lengths_are_longer(run, tmp_path):
    def halves(seed):
        short, long = (smooth_field(200, (30, 30), (s, s), seed + 9 * s) for s in (2, 3))
        return np.concatenate([short, long], axis=2)

    cube = save(dataset_of({"a": halves(1), "b": halves(2)}), tmp_path / "v.nc")
    wanted = [
        "OUTPUT_TABLE",
        "OUTPUT_PAIRS",
        "OUTPUT_LENGTHS",
        "OUTPUT_DEGREE",
        "OUTPUT_SCALED",
        "OUTPUT_LINKS",
    ]
    results = run(
        "networklengthscales", INPUT=cube, DENSITY=3, LINKS=7, **dict.fromkeys(wanted, TEMPORARY)
    )
    factor, lengths = bands_of(results["OUTPUT"])["f"], bands_of(results["OUTPUT_LENGTHS"])
    assert factor.mean() == pytest.approx(1, abs=1e-4)
    assert factor[7:-7, 37:53].mean() / factor[7:-7, 7:23].mean() == pytest.approx(3 / 2, rel=0.06)

    table = table_of(results["OUTPUT_TABLE"])
    assert table.links.tolist() == [round(0.03 * 1800 * 1799 / 2)] * 2
    assert bands_of(results["OUTPUT_DEGREE"])["a"].sum() == 2 * table.links[0]
    pearson = np.corrcoef([lengths["a"].ravel(), lengths["b"].ravel(), factor.ravel()])
    assert table.correlation_with_mean.tolist() == pytest.approx(pearson[2, :2])
    assert table_of(results["OUTPUT_PAIRS"]).correlation.tolist() == pytest.approx([pearson[0, 1]])
    assert table_of(results["OUTPUT_LINKS"]).variable.tolist() == ["a"] * 7 + ["b"] * 7

    by_circles = table_of(run("lengthscales", INPUT=cube, OUTPUT_TABLE=TEMPORARY)["OUTPUT_TABLE"])
    scaled = bands_of(results["OUTPUT_SCALED"])["a"]
    assert scaled == pytest.approx(by_circles.median_km[0] * factor)


@pytest.mark.parametrize("bearing", [0, 30, 125])
def test_planted_anisotropy_comes_back(run, tmp_path, bearing):
    northward = smooth_field(200, (60, 60), (4, 2))
    field = ndimage.rotate(northward, -bearing, (1, 2), reshape=False, order=1)[:, 9:-9, 9:-9]
    cube = save(dataset_of({"v": field}), tmp_path / "v.nc")
    results = run(
        "networklengthscales",
        INPUT=cube,
        DENSITY=3,
        OUTPUT_AXES=TEMPORARY,
        OUTPUT_ELLIPSES=TEMPORARY,
    )
    axes = {name: band[8:-8, 8:-8] for name, band in bands_of(results["OUTPUT_AXES"]).items()}
    assert np.median(axes["major_km"] / axes["minor_km"]) == pytest.approx(2, rel=0.08)
    assert np.median((axes["bearing"] - bearing + 90) % 180) == pytest.approx(90, abs=3)

    ellipse = next(results["OUTPUT_ELLIPSES"].getFeatures())
    tip = ellipse.geometry().vertexAt(0)
    east, north = tip.x() - ellipse["longitude"], tip.y() - ellipse["latitude"]
    assert np.degrees(np.arctan2(east, north)) == pytest.approx(ellipse["bearing"], abs=0.1)
    assert 111.2 * np.hypot(east, north) == pytest.approx(ellipse["major_km"], rel=0.01)


def test_scaled_lengths_count_the_cells_that_never_reach_the_threshold():
    field = smooth_field(shape=(6, 120))
    # The west moves as one, over more than the largest radius of 40 cells.
    field[..., :55] = field[..., :1, :1] + 0.1 * field[..., :55]
    sea = dataset_of({"v": field})
    (row,) = api.length_scales(sea, thresholds=0.5).table.itertuples()
    assert 0.2 < row.unreached_share < 0.5
    scaled = api.network_length_scales(sea, output_scaled=True).scaled
    assert float(scaled.mean()) == pytest.approx(row.median_km, rel=1e-3)

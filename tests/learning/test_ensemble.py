"""What position does to a map, near the samples and far from them."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.algorithms.sediment.places import Places


def survey(count=300):
    """Carbon follows depth, plus a patch that no predictor shows."""
    random = np.random.default_rng(0)
    x, y = 1000 * random.uniform(1, 50, (2, count))
    depth = random.random(count)
    patch = 3 * (np.hypot(x - 40_000, y - 25_000) < 12_000)
    carbon = 4 * depth + patch + 0.2 * random.normal(size=count)
    return pd.DataFrame({"x": x, "y": y, "depth": depth, "carbon": carbon})


def train(table, **more):
    return api.property_train(
        table, target="carbon", predictor_fields="depth", **{"trees": 40} | more
    )


def predict(model, depth, x_km, y_km):
    depth, x, y = np.broadcast_arrays(depth, 1000.0 * np.array(x_km), 1000.0 * np.array(y_km))
    return model.estimate(np.float32([depth]), Places(x, y, ""))


def test_position_counts_near_the_samples_and_only_predictors_far_from_them():
    model = train(survey()).model
    inside, outside = predict(model, 0.5, [40, 10], 25).values()[0]
    assert (inside, outside) == pytest.approx((5, 2), abs=0.4)
    angles = np.linspace(0, 2 * np.pi, 50)
    far = predict(model, 0.5, 25 + 90 * np.cos(angles), 25 + 90 * np.sin(angles))
    assert np.ptp(far.summary, axis=1).max() < 1e-4
    shallow, deep = predict(model, [0.1, 0.9], 200, 25).values()[0]
    assert deep - shallow == pytest.approx(3.2, abs=0.9)


def test_threads_change_nothing():
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(3) as three:
        first, second = (
            train(survey(60), trees=30, executor=pool).metrics for pool in (one, three)
        )
    pd.testing.assert_frame_equal(first, second, check_exact=True)


@pytest.mark.parametrize(
    ("change", "more"),
    [
        (lambda table: table[:10], {}),
        (lambda table: table.assign(y=5000.0), {}),
        (lambda table: table.assign(depth=1.0), {}),
        (lambda table: table.assign(carbon=np.where(table.index == 0, 2.5, 0)), {}),
        (
            lambda table: table.assign(carbon=np.where(table.index == 0, "rare", "usual")),
            {"balance": "class"},
        ),
        (
            lambda table: table.assign(x=np.where(table.index == 0, 9e5, table.x)),
            {"block_size": 500},
        ),
        (lambda table: table.drop(columns=["x", "y"]), {"trees": 1}),
        (lambda table: table, {"trees": 1, "balance": "space"}),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_awkward_surveys_give_finite_maps(change, more):
    trained = train(change(survey(40)), **{"trees": 5} | more)
    assert np.isfinite(predict(trained.model, 0.5, [0, 25, 5000], 25).summary).all()
    assert "nan" not in trained.summary

"""Partial dependence against plain predictions."""

from itertools import product
from pathlib import Path

import numpy as np

from shelfsea.algorithms.io.model_file import read_model
from shelfsea.algorithms.sediment.dependence import partial_dependence
from shelfsea.algorithms.sediment.mapping import Mapper, Product


def test_dependence_on_every_predictor_is_the_prediction_itself(run, inputs):
    model = read_model(Path(run("sedimenttrain", **inputs, METHOD=1)["OUTPUT"]))
    found = partial_dependence(model, [0, 1])
    settings = np.array(list(product(*found.levels))).T
    mapped = Mapper(model).map_block(settings[:, None])[Product.FRACTIONS][:, 0]
    assert np.ptp(mapped[0]) > 20
    np.testing.assert_allclose(found.estimates.values(), mapped, atol=1e-3)

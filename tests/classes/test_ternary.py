import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from shelfsea.algorithms.sediment.schemes import SCHEMES
from shelfsea.reports.ternary import draw_ternary


@pytest.mark.parametrize("trace", [0, 1, 5])
@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.key)
def test_each_sample_is_drawn_on_the_field_of_its_class(scheme, trace):
    percent = 100 * np.random.default_rng(0).dirichlet([1, 1, 0.4], 200)
    axes = Figure().subplots()
    draw_ternary(axes, scheme, np.vstack([percent, [np.nan] * 3]), trace)
    beneath = [
        [to_hex(p.get_facecolor()) for p in axes.patches if p.get_path().contains_point(point)]
        for point in axes.lines[-1].get_xydata()
    ]
    codes = scheme.classify(*percent.T, trace)
    assert beneath == [[scheme.classes[code - 1].colour] for code in codes]

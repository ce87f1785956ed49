"""Asking for the outputs of a model, and reading them."""

import numpy as np

from shelfsea.tests.support import TEMPORARY, bands_of, table_of


def stacked(path):
    """All bands of a raster as one array."""
    return np.array(list(bands_of(path).values()))


def outputs(*names):
    """The parameters that ask for these optional outputs."""
    return {f"OUTPUT_{name}": TEMPORARY for name in names}


def scores_of(result):
    return table_of(result["OUTPUT_METRICS"]).set_index(["validation", "target", "metric"]).value

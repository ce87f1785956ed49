"""What the tests of class maps share."""

import numpy as np

from shelfsea.tests.support import bands_of

# The contingency tables of Stephens and Diesing (2015).
TABLE_3 = [[1229, 984, 55, 32], [252, 13039, 21, 292], [92, 208, 126, 252], [27, 1088, 73, 1808]]
TABLE_4 = [[406, 541, 2, 0], [301, 16988, 328, 0], [2, 1897, 72, 0], [0, 244, 321, 0]]
TABLE_5 = [[1, 34, 0, 5], [143, 5895, 16, 371], [1, 5, 0, 0], [14, 1729, 13, 1060]]

# Mud, sand and gravel, on a raster that is wider than one block and has one cell of nodata.
PERCENT = np.float32(
    100 * np.random.default_rng(0).dirichlet([1, 2, 0.5], (9, 1030)).transpose(2, 0, 1)
)
PERCENT[:, 0, 0] = np.nan


def only_band(path):
    (values,) = bands_of(path).values()
    return values

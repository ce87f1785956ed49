"""A channel whose inflow of a nutrient is known."""

import numpy as np

from shelfsea.tests.indices.synthetic import EDGES_M, LAT, LON, field, months, per_step

TIME = months(1)[:2]
BOX = (-27, 52, -23, 56)
MIXED_M = np.array([20.0, 100])
PROFILE = np.arange(1.0, 6)[:, None, None]


def eastward(lon):
    return 0.1 + 0.01 * (lon + 27)


def southward(lat):
    return 0.2 + 0.02 * (lat - 56)


def channel(u_shift=(0.5, 0), v_shift=(0, 0.5)):
    """Water enters from the west and the north. The nutrient grows eastwards and with depth.

    The shifts are how far east and north of the cells' centres u and v lie, in degrees.
    """
    u_lon, v_lat = LON + u_shift[0], LAT + v_shift[1]
    return [
        field("no3", PROFILE * (LON + 40), TIME, "mol m-3", edges=EDGES_M),
        field("uo", eastward(u_lon), TIME, "m/s", u_lon, LAT + u_shift[1], EDGES_M),
        field("vo", -southward(v_lat)[:, None], TIME, "m/s", LON + v_shift[0], v_lat, EDGES_M),
        field("mlotst", per_step(MIXED_M), months(1, day=1)[:2], "m"),
    ]

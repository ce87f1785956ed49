"""Whether habitat polygons tile their map, and what the Rand index of unrelated regions is."""

from collections.abc import Iterator

import numpy as np
import shapely
import xarray as xr
from pyproj import Geod
from scipy.spatial import KDTree

from ... import api
from ...algorithms.example.fields import rough_surface
from ..trial import Finding, Setup

_SIDE, _STEP = 80, 0.05
_AXES = {"lat": 60 - _STEP * np.arange(_SIDE), "lon": _STEP * np.arange(_SIDE)}


def polygons(setup: Setup) -> Iterator[Finding]:
    misfits, errors = [], []
    for repeat in range(setup.size(1, 20)):
        field = rough_surface(setup.random(repeat), (_SIDE, _SIDE), 3)
        classes = xr.DataArray(np.digitize(field, [-0.7, 0, 0.7]), _AXES)
        found = api.habitat_polygons(classes, min_area=1e8, simplify=8000).polygons
        shapes, whole = found.geometry.to_numpy(), (_SIDE * _STEP) ** 2
        misfits += [
            shapely.area(shapes).sum() / whole - 1,
            shapely.union_all(shapes).area / whole - 1,
        ]
        dense = shapely.segmentize(shapes, _STEP / 10)
        true_m2 = [Geod(ellps="WGS84").geometry_area_perimeter(shape)[0] for shape in dense]
        errors.append(np.abs(1e6 * found["area_km2"].to_numpy() / true_m2 - 1).max())
    claim = "Share of the map in gaps or overlaps: merged and simplified habitat polygons"
    yield Finding(claim, np.abs(misfits).max(), most=1e-9, style=".7%")
    claim = "Largest error of a polygon's area, against the ellipsoid: 56 to 60°N"
    yield Finding(claim, np.max(errors), most=0.005, style=".2%")


def unrelated_regions(setup: Setup) -> Iterator[Finding]:
    cells, indices = np.indices((_SIDE, _SIDE)).transpose(1, 2, 0), []
    for repeat in range(setup.size(5, 100)):
        seeds = setup.random(repeat).uniform(0, _SIDE, (2, 5, 2))
        maps = (xr.DataArray(KDTree(middles).query(cells)[1], _AXES) for middles in seeds)
        indices.append(api.compare_maps(*maps, match="overlap").adjusted_rand or 0)
    claim = "Median adjusted Rand index of two unrelated maps of five compact regions"
    yield Finding(claim, np.median(indices), *setup.size((0.1, 0.5), (0.2, 0.4)))


TRIALS = [polygons, unrelated_regions]

"""Potential density at a depth, minus that at the surface."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..errors import InputError
from ..io.cubes import Cube
from ..progress import SILENT, Progress
from ..translation import tr
from .fields import Field, batches
from .levels import level_depths, require_same_levels
from .means import gather
from .regions import Index, Regions
from .variables import describes, require_same_grid, unit_scale

_DENSITY_UNITS = {"kgm3|": 1.0, "gcm3": 1000.0}
_ZERO_CELSIUS = 273.15


def stratification(
    cubes: Sequence[Cube],
    regions: Regions,
    depth_m: float = 100,
    use: np.ndarray | None = None,
    progress: Progress = SILENT,
) -> Index:
    """In kg/m³, from a cube of potential density, or from one each of temperature and salinity.

    Density is interpolated linearly to `depth_m`. Cells that are not so deep have no value.
    """
    for other in cubes[1:]:
        require_same_grid(cubes[0], other)
        require_same_levels(cubes[0], other)
    levels, weights = _levels_and_weights(cubes[0], depth_m)
    # One read for all three levels, since a compressed chunk usually holds them all.
    span = slice(int(levels.min()), int(levels.max()) + 1)
    fields = [Field(cube, regions.cells, span) for cube in cubes]
    density = _Stored(cubes[0]) if len(cubes) == 1 else _Teos10(cubes, regions.cells, levels)

    is_sea = np.zeros(len(regions.cells), bool)

    def maps() -> Iterator[tuple[slice, np.ndarray]]:
        for steps, blocks in batches(fields, progress):
            values = [block[:, levels - span.start].astype(float) for block in blocks]
            # No water has a density of exactly 0, or a temperature and a salinity that both are.
            values[-1][np.all([part == 0 for part in values], axis=0)] = np.nan
            at_levels = density(*values)
            is_sea[:] |= ~np.isnan(at_levels).all(axis=(0, 1))
            yield steps, weights @ at_levels

    index = gather(maps(), regions, use)
    if shallow := (is_sea & np.isnan(index.mean_map)).sum():
        progress.warn(
            tr(
                "{count} of {cells} sea cells have no water at {depth:g} m, and are left out.",
                count=shallow,
                cells=is_sea.sum(),
                depth=depth_m,
            )
        )
    return index


def _levels_and_weights(cube: Cube, depth_m: float) -> tuple[np.ndarray, np.ndarray]:
    """The levels whose weighted sum is the value at `depth_m` minus that at the surface."""
    depths = level_depths(cube)
    if not depths.min() < depth_m <= depths.max() + 1e-3:
        raise InputError(
            tr(
                "The levels of {name} run from {top:g} to {bottom:g} m. Choose a DEPTH between "
                "them.",
                name=cube.name,
                top=depths.min(),
                bottom=depths.max(),
            )
        )
    order = np.argsort(depths)
    weights = np.empty(len(depths))
    weights[order] = [np.interp(depth_m, depths[order], one) for one in np.eye(len(depths))]
    weights[order[0]] -= 1
    levels = np.flatnonzero(np.abs(weights) > 1e-6)
    return levels, weights[levels] - weights[levels].mean()


class _Stored:
    def __init__(self, cube: Cube) -> None:
        self._scale = unit_scale(cube, _DENSITY_UNITS, "kg/m³")

    def __call__(self, *values: np.ndarray) -> np.ndarray:
        return self._scale * values[0]


class _Teos10:
    """Potential density at the surface's pressure, from whichever kinds the files hold."""

    def __init__(self, cubes: Sequence[Cube], cells: np.ndarray, levels: np.ndarray) -> None:
        import gsw

        self._gsw = gsw
        self._temperature, salinity = cubes
        lon, lat = salinity.grid.lon[cells], salinity.grid.lat[cells]
        self._pressure = gsw.p_from_z(-level_depths(salinity)[levels, None], lat)
        self._offset, self._slope = 0.0, 1.0
        if not describes(salinity, "absolute"):
            # The conversion is linear at each place, so its slow atlas is consulted only twice.
            at_0, at_35 = (gsw.SA_from_SP(salt, self._pressure, lon, lat) for salt in (0, 35))
            self._offset, self._slope = at_0, (at_35 - at_0) / 35

    def __call__(self, *values: np.ndarray) -> np.ndarray:
        gsw, (temperature, salinity) = self._gsw, values
        celsius = np.where(temperature > 200, temperature - _ZERO_CELSIUS, temperature)
        absolute = self._offset + self._slope * np.maximum(salinity, 0)
        if describes(self._temperature, "conservative"):
            return gsw.sigma0(absolute, celsius)
        if describes(self._temperature, "in.?situ|^sea_water_temperature$") and not describes(
            self._temperature, "potential"
        ):
            return gsw.sigma0(absolute, gsw.CT_from_t(absolute, celsius, self._pressure))
        return gsw.sigma0(absolute, gsw.CT_from_pt(absolute, celsius))

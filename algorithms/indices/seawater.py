"""The potential density of sea water by TEOS-10, from any kind of temperature and salinity."""

import numpy as np

from ..errors import InputError
from ..grids.grid import Grid
from ..io.cubes import Cube
from ..translation import tr
from ..units import ZERO_CELSIUS_K, salinity_factor, temperature_scale, unexpected_units
from .variables import describes

# No sea is this warm in °C or this cold in K.
_KELVIN_ABOVE = 200
# Saltier than any brine, in parts per thousand.
_IMPOSSIBLE_SALINITY = 1000
# The salinity of the open sea, as a mass fraction.
_SEA_KG_PER_KG = (0.025, 0.045)


class PotentialDensity:
    """σ₀ at some cells and levels. Names tell the kind of each variable, and units its scale."""

    def __init__(
        self, temperature: Cube, salinity: Cube, grid: Grid, cells: np.ndarray, depth_m: np.ndarray
    ) -> None:
        """`depth_m` is (levels, cells or 1)."""
        import gsw

        self._temperature, self._salinity = temperature, salinity
        # A bare "degrees" says no more than no unit at all.
        has_scale = temperature.units.strip().lower() not in ("", "deg", "degree", "degrees")
        self._scale = temperature_scale(temperature.units)
        if has_scale and self._scale is None:
            raise unexpected_units(temperature.label, temperature.units, "°C, K, °F")
        to_per_mille = salinity_factor(salinity.units)
        if to_per_mille is None:
            raise unexpected_units(salinity.label, salinity.units, "psu, g/kg, kg/kg")
        self._to_per_mille = to_per_mille

        lon, lat = grid.lon[cells], grid.lat[cells]
        self._pressure = gsw.p_from_z(-np.maximum(depth_m, 0), lat)
        self._offset, self._slope = 0.0, 1.0
        if not describes(salinity, "absolute"):
            # The conversion is linear at each place, so its slow atlas is consulted only twice.
            at_0, at_35 = (gsw.SA_from_SP(salt, self._pressure, lon, lat) for salt in (0, 35))
            self._offset, self._slope = at_0, (at_35 - at_0) / 35

    def of(self, temperature: np.ndarray, salinity: np.ndarray) -> np.ndarray:
        """In kg/m³ above 1000, from values as the files hold them, (steps, levels, cells)."""
        import gsw

        celsius = self._celsius(temperature)
        absolute = self._offset + self._slope * np.maximum(self._per_mille(salinity), 0)
        if describes(self._temperature, "conservative"):
            return gsw.sigma0(absolute, celsius)
        is_in_situ = describes(self._temperature, "in.?situ|^sea_water_temperature$")
        if is_in_situ and not describes(self._temperature, "potential"):
            return gsw.sigma0(absolute, gsw.CT_from_t(absolute, celsius, self._pressure))
        return gsw.sigma0(absolute, gsw.CT_from_pt(absolute, celsius))

    def _celsius(self, values: np.ndarray) -> np.ndarray:
        if self._scale == "degF":
            return (values - 32) / 1.8
        # The values tell K from °C beyond doubt, also in a file that kept its old unit.
        return np.where(values > _KELVIN_ABOVE, values - ZERO_CELSIUS_K, values)

    def _per_mille(self, values: np.ndarray) -> np.ndarray:
        highest = self._to_per_mille * np.fmax.reduce(values, None, initial=0)
        is_unitless = self._salinity.units.strip() in ("", "1")
        may_be_fraction = is_unitless and _SEA_KG_PER_KG[0] < highest < _SEA_KG_PER_KG[1]
        if may_be_fraction or highest > _IMPOSSIBLE_SALINITY:
            raise InputError(
                tr(
                    '{name} is in "{units}" and reaches {value:.3g}, which does not fit sea '
                    "water. Set its units in the file to psu or to kg/kg, whichever is true.",
                    name=self._salinity.label,
                    units=self._salinity.units,
                    value=highest / self._to_per_mille,
                )
            )
        return self._to_per_mille * values

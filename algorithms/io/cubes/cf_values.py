"""The values of a CF variable, without those that its dataset declares invalid."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from ...missing import HUGE, Packing
from .cf_flags import Condition, bad_flags, is_flag, is_marked, listed_numbers
from .sources import AnyDataset, Chosen, ReadPart, copied_part


@dataclass(frozen=True, eq=False)
class Measurement:
    """A variable, with all that marks some of its values as invalid."""

    variable: xr.Variable
    limits: tuple[float, float] | None
    own_flags: list[int]
    flags: list[tuple[xr.Variable, list[Condition]]]

    @classmethod
    def of(cls, dataset: AnyDataset, name: str) -> "Measurement":
        variable = dataset.variables[name]
        # Some measurements list the numbers that stand for land or no data as their own flags.
        own_flags = [] if is_flag(name, variable) else listed_numbers(variable, "flag_values")
        flags = [(dataset.variables[key], bad) for key, bad in bad_flags(dataset, name).items()]
        return cls(variable, valid_range(variable), own_flags, flags)

    @cached_property
    def packed_zero_within(self) -> float:
        """Packing with an offset moves a 0, such as that of land, by up to this. Else it is 0."""
        packing = packing_of(self.variable)
        stored = np.dtype(packing.dtype)
        may_hold_0 = 0 < abs(packing.offset) <= abs(packing.scale) * 256.0**stored.itemsize
        return abs(packing.scale) / 2 if stored.kind in "iu" and may_hold_0 else 0

    def read(self, read_part: ReadPart, chosen: Chosen) -> xr.Variable:
        """As new floats, with NaN for no value."""
        part = read_part(self.variable, chosen)
        values = part.values
        values = values.astype(np.result_type(values, np.float32), copy=False)
        if self.packed_zero_within:
            values[np.abs(values) < self.packed_zero_within] = 0
        if self.limits:
            values[(values < self.limits[0]) | (values > self.limits[1])] = np.nan
        for stored in self.own_flags:
            packing = packing_of(self.variable)
            own_flag = stored * packing.scale + packing.offset
            values[np.abs(values - own_flag) <= abs(packing.scale) / 1000] = np.nan
        for flag, conditions in self.flags:
            flags = read_part(flag, chosen)
            is_bad = xr.Variable(flags.dims, is_marked(flags.values, conditions))
            values[is_bad.set_dims(dict(part.sizes)).values] = np.nan
        return xr.Variable(part.dims, values)


def values_of(dataset: xr.Dataset, name: str) -> xr.Variable:
    """The whole of a variable."""
    return Measurement.of(dataset, name).read(copied_part, {})


def packing_of(variable: xr.Variable) -> Packing:
    return Packing(
        np.dtype(variable.encoding.get("dtype", variable.dtype)),
        float(variable.encoding.get("scale_factor", 1)),
        float(variable.encoding.get("add_offset", 0)),
        declares_fill=bool(variable.encoding.keys() & {"_FillValue", "missing_value"}),
    )


def valid_range(variable: xr.Variable) -> tuple[float, float] | None:
    """Limits of the stored type are packed like the values; some files give them unpacked."""
    given = variable.attrs.get("valid_range", ())
    if np.size(given) != 2:
        given = [variable.attrs.get(key, "") for key in ("valid_min", "valid_max")]
    packing = packing_of(variable)
    stored, scale, offset = np.dtype(packing.dtype), packing.scale, packing.offset
    is_unsigned = str(variable.encoding.get("_Unsigned")).lower() == "true"
    limits = [-np.inf, np.inf]
    for outwards, limit in zip((-1, 1), map(np.asarray, given), strict=True):
        # Whole limits on floats are left over from a packing that was undone.
        if limit.size == 1 and limit.dtype.kind in "iu" and stored.kind in "iu":
            whole = limit.item() % 2 ** (8 * stored.itemsize) if is_unsigned else limit.item()
            limits[outwards * scale > 0] = (whole + outwards / 2) * scale + offset
        elif limit.size == 1 and limit.dtype.kind == "f":
            rounding = abs(scale) / 2 if stored.kind in "iu" else 1e-6 * abs(limit.item())
            limits[outwards > 0] = limit.item() + outwards * rounding
    low, high = limits
    return (low, high) if low < high and min(-low, high) < HUGE else None


def unpacked(stored: xr.Dataset) -> xr.Dataset:
    """The same variables, unpacked as they are read. Times stay numbers."""
    return xr.decode_cf(stored, decode_times=False, decode_timedelta=False, decode_coords=False)

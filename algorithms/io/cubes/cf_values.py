"""The values of a CF variable, without those that its dataset declares invalid."""

from collections.abc import Hashable, Mapping

import numpy as np
import xarray as xr

from ...missing import HUGE, Packing
from .cf_flags import bad_flags, is_flag, is_marked, listed_numbers

IS_READ_ANEW = "is_read_anew"
"""In a dataset's encoding, this says that its values need no copy before they are changed."""


def values_of(
    dataset: xr.Dataset, name: str, chosen: Mapping[Hashable, slice | int] | None = None
) -> xr.Variable:
    """The `chosen` part of a variable, or all of it, as new floats with NaN for no value."""
    variable = dataset.variables[name]
    part = variable.isel(chosen)
    values = part.values
    is_shared = not (dataset.encoding.get(IS_READ_ANEW) and values.flags.writeable)
    values = values.astype(np.result_type(values, np.float32), copy=is_shared)
    if limits := valid_range(variable):
        values[(values < limits[0]) | (values > limits[1])] = np.nan
    packing = packing_of(variable)
    # Some measurements list the numbers that stand for land or no data as their own flags.
    for stored in [] if is_flag(name, variable) else listed_numbers(variable, "flag_values"):
        own_flag = stored * packing.scale + packing.offset
        values[np.abs(values - own_flag) <= abs(packing.scale) / 1000] = np.nan
    for flag_name, conditions in bad_flags(dataset, name).items():
        flags = dataset.variables[flag_name].isel(chosen, missing_dims="ignore")
        is_bad = xr.Variable(flags.dims, is_marked(flags.values, conditions))
        values[is_bad.set_dims(dict(part.sizes)).values] = np.nan
    return xr.Variable(part.dims, values)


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

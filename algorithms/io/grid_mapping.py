"""The CRS of a CF grid mapping, and axes in its unit, for cubes and rasters alike."""

import math

import numpy as np
from pyproj import CRS

from ..units import metres_per
from .axis_names import Attributes, text_of

CRS_KEYS = {"crs_wkt", "spatial_ref", "grid_mapping_name"}

_LARGEST_FALSE_ORIGIN_M = 1e8


def crs_of_mapping(mapping: Attributes, x_axis: Attributes) -> CRS | None:
    """None if the attributes name no CRS. Unusable ones raise CRSError, KeyError or ValueError."""
    mapping = {key: value for key, value in mapping.items() if str(value).strip()}
    if wkt := mapping.get("crs_wkt") or mapping.get("spatial_ref"):
        return CRS(wkt)
    proj = [text for key, text in mapping.items() if key.lower().startswith("proj4")]
    # Without a datum, the CF parameters often lack the radius of the sphere too.
    has_datum = text_of(mapping, "horizontal_datum_name") not in ("", "unknown")
    if "grid_mapping_name" not in mapping or (proj and not has_datum):
        return CRS(proj[0]) if proj else None
    # CF gives the false origin in the unit of the axes, and pyproj takes it in metres. One that
    # would lie off the Earth was given in metres already.
    axis_metres = metres_per(text_of(x_axis, "units")) or 1.0
    for key in mapping.keys() & {"false_easting", "false_northing"}:
        in_metres = axis_metres * float(np.squeeze(mapping[key]))
        if abs(in_metres) < _LARGEST_FALSE_ORIGIN_M:
            mapping[key] = in_metres
    return CRS.from_cf(mapping)


def crs_units_per(units: str, crs: CRS | None) -> float | None:
    """What turns a length into the unit of a projected CRS, or into metres without one.

    An axis without a unit is in that of its CRS. None for a unit of anything but length.

    >>> [crs_units_per(units, CRS(32631)) for units in ("km", "", "degrees")]
    [1000.0, 1.0, None]
    """
    crs_metres = crs.axis_info[0].unit_conversion_factor if crs else 1.0
    if (metres := metres_per(units) if units else crs_metres) is None:
        return None
    # "ft" also stands for the US survey foot, if that is the unit of the CRS.
    return 1.0 if math.isclose(metres, crs_metres, rel_tol=1e-5) else metres / crs_metres

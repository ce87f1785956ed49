"""The CRS of a CF grid mapping, and axes in its unit, for cubes and rasters alike."""

import math

from pyproj import CRS

from ..units import metres_per
from .axis_names import Attributes, text_of

WKT_KEYS = {"crs_wkt", "spatial_ref"}
CRS_KEYS = WKT_KEYS | {"grid_mapping_name"}

_LARGEST_FALSE_ORIGIN_M = 1e8


def crs_of_mapping(mapping: Attributes, x_axis: Attributes) -> CRS | None:
    """None if the attributes name no CRS. Unusable ones raise CRSError, KeyError or ValueError."""
    # The CF parameters often lack the radius of the sphere, which the PROJ string has.
    proj = [text for key, text in mapping.items() if key.lower().startswith("proj4")]
    if proj and WKT_KEYS.isdisjoint(mapping):
        return CRS(proj[0])
    if CRS_KEYS.isdisjoint(mapping):
        return None
    # CF gives the false origin in the unit of the axes, and pyproj takes it in metres. One that
    # would lie off the Earth was given in metres already.
    parameters, axis_metres = dict(mapping), metres_per(text_of(x_axis, "units")) or 1.0
    for key in parameters.keys() & {"false_easting", "false_northing"}:
        if abs(in_metres := axis_metres * float(parameters[key])) < _LARGEST_FALSE_ORIGIN_M:
            parameters[key] = in_metres
    return CRS.from_cf(parameters)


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

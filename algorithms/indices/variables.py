"""Recognises variables by their usual names and descriptions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..io.cubes import Cube
from ..translation import tr


class Role(NamedTuple):
    """Patterns for a variable's name and for its CF standard name, the most preferred first."""

    label: str
    names: tuple[str, ...]
    standard_names: str = ""


PRODUCTION = Role(
    tr("Production or chlorophyll"),
    ("intpp", "nppv?|pp", "chl(os|a|or_a|orophyll)?"),
    "net_primary_product.*",
)
PRESSURE = Role(
    tr("Sea-level pressure"), ("psl|slp|msl|mslp|prmsl",), "air_pressure_at(_mean)?_sea_level"
)
DENSITY = Role(
    tr("Potential density"),
    ("rhopoto|sigma_?(0|theta)|pd",),
    "sea_water_(potential_density|sigma_theta)",
)
TEMPERATURE = Role(
    tr("Temperature"),
    ("thetao|votemper|pottmp", "bigthetao", "temp(erature)?"),
    "sea_water_(potential_|conservative_)?temperature",
)
SALINITY = Role(
    tr("Salinity"),
    ("so|vosaline", "salt|sal|salinity"),
    "sea_water_(practical_|absolute_)?salinity",
)
X_FLOW = Role(
    tr("Eastward transport or velocity"),
    ("umo", "uo|vozocrtx|uoce|uvel|u"),
    "(eastward_sea_water|sea_water_x)_velocity",
)
Y_FLOW = Role(
    tr("Northward transport or velocity"),
    ("vmo", "vo|vomecrty|voce|vvel|v"),
    "(northward_sea_water|sea_water_y)_velocity",
)
STREAM_FUNCTION = Role(
    tr("Stream function"), ("msftbarot|bsf|psi|sobarstf",), "ocean_barotropic.*streamfunction"
)
MIXED_LAYER = Role(
    tr("Mixed-layer depth"),
    ("mlotst", "mld|mldr10_1|somxl010|hmxl"),
    "ocean_mixed_layer_thickness.*",
)
NUTRIENT = Role(tr("Nutrient"), ("no3|n3_n|nitrate",), "mole_concentration_of_nitrate_in_sea_water")


def recognise(cubes: Sequence[Cube], role: Role) -> Cube | None:
    """The one cube that fits `role` best; None if none fits, or several fit equally."""
    tests = [(pattern, [cube.name for cube in cubes]) for pattern in role.names]
    tests.append((role.standard_names, [_standard_name(cube) for cube in cubes]))
    for pattern, texts in tests:
        fits = [bool(re.fullmatch(pattern, text, re.IGNORECASE)) for text in texts]
        if any(fits):
            return cubes[fits.index(True)] if sum(fits) == 1 else None
    return None


def describes(cube: Cube, pattern: str) -> bool:
    """Whether the variable's long name or standard name has these words."""
    texts = cube.long_name, _standard_name(cube)
    return any(re.search(pattern, text, re.IGNORECASE) for text in texts)


def _standard_name(cube: Cube) -> str:
    return str(cube.pieces[0].attributes.get("standard_name", ""))

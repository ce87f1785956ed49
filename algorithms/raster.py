"""A raster that is given as input. It loads no library, so that the plugin can start without."""

import re
from dataclasses import dataclass
from pathlib import PureWindowsPath

from .legend import MapClass

_SUBDATASET = re.compile(r'\w{2,}:(?!//)"?(?P<path>.+?)"?:/*(?P<variable>[^:"\\]+)')


@dataclass(frozen=True)
class Raster:
    """A file, a QGIS layer or an array, in a form that any thread can open."""

    name: str
    """What messages call it."""
    source: str
    """What GDAL opens: a path, or a subdataset such as NETCDF:"gebco.nc":elevation."""
    crs: str = ""
    """WKT that overrides the file's CRS, or empty."""
    legend: tuple[MapClass, ...] = ()
    """The classes of its first band, if it has any."""
    is_temporary: bool = False
    """The file's name means nothing, so predictors are named after the bands."""
    array_name: str = ""
    """The name of the array that the file was written from. It stands for the file's name."""

    @property
    def stem(self) -> str:
        return self.array_name or stem_of(self.source)


def stem_of(source: str) -> str:
    """The file's name without its folder and suffix, and with the variable if one is chosen.

    >>> stem_of("data/depth.tif"), stem_of('NETCDF:"data/gebco.nc":elevation')
    ('depth', 'gebco:elevation')
    """
    path, variable = split_subdataset(source)
    stem = PureWindowsPath(path).stem  # Which splits at either kind of slash.
    return f"{stem}:{variable}" if variable else stem


def split_subdataset(source: str) -> tuple[str, str]:
    """The path, and the variable if one is chosen."""
    parts = _SUBDATASET.fullmatch(source)
    return (parts["path"], parts["variable"]) if parts else (source, "")

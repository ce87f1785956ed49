"""The keywords of the gridded series, which are the same in every function that takes some."""

from collections.abc import Sequence
from dataclasses import field
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from .keywords import Keywords, Limits, RasterLike, TableLike

if TYPE_CHECKING:
    import xarray as xr

CubeLike: TypeAlias = "str | PathLike[str] | xr.DataArray | xr.Dataset"
Depth = Annotated[float | None, Limits(0, 12000)]
Anomaly = Literal["automatic", "none", "running", "climatology", "trend", "smooth"]


class CubeKeywords(Keywords):
    """input: NetCDF or raster files, a folder, a wildcard or xarray objects: one, or a list.
    layers: More of the same. The Toolbox gives its raster layers here.
    start: The first year, month or day, such as "2001", "2001-06" or "2001-06-30".
    end: The last one, which is included.
    mask: Polygons. Only the cells whose centres lie in them are analysed.
    """

    input: "CubeLike | Sequence[CubeLike]" = field(default=(), kw_only=False)
    layers: "Sequence[RasterLike]" = ()
    start: str = ""
    end: str = ""
    mask: "TableLike | None" = None


class VariablesKeywords(Keywords):
    """variables: Names as in the input. By default, every gridded series."""

    variables: Sequence[str] = ()


class DepthKeywords(Keywords):
    """depth: In metres. The nearest level is used; by default, the shallowest."""

    depth: Depth = None

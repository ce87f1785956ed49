"""The keywords of the gridded series, which are the same in every function that takes some."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from ..algorithms.errors import InputError
from ..algorithms.translation import tr
from .keywords import Keywords, Limits, RasterLike, TableLike

if TYPE_CHECKING:
    import xarray as xr

CubeLike: TypeAlias = "str | PathLike[str] | xr.DataArray | xr.Dataset"
_DEEPEST_M = 12000
Depth = Annotated[float | None, Limits(0, _DEEPEST_M)]
DepthLike = float | str | None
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
    """depth: Metres below the surface, or "bottom" for the bed. By default, the surface."""

    depth: DepthLike = None


def depth_of(given: DepthLike, least: float = 0) -> float | Literal["bottom"] | None:
    """The Toolbox gives a depth as text.

    >>> depth_of("12.5"), depth_of(" Bottom"), depth_of("")
    (12.5, 'bottom', None)
    """
    text = "" if given is None else str(given).strip().lower()
    if text in ("", "bottom"):
        return "bottom" if text else None
    with suppress(ValueError):
        if least <= float(text) <= _DEEPEST_M:
            return float(text)
    raise InputError(
        tr(
            'DEPTH cannot be {value}. Give metres from {least:g} to {most:g}, or "bottom".',
            value=repr(given),
            least=least,
            most=_DEEPEST_M,
        )
    )

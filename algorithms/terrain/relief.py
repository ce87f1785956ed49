"""From a bathymetry raster, as people save it, to elevation in metres."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from ..errors import InputError, listing
from ..grids.blocks import Band, Block, blocks
from ..progress import SILENT, Progress
from ..translation import tr

# Higher than any mountain. The low codes, such as -9999, are dropped as any raster is read.
_NODATA_CODES = (32767, 99999)
_NEARLY_ALL = 0.9


class Positive(Enum):
    UP = auto()
    DOWN = auto()
    AUTOMATIC = auto()
    UP_UNLESS_DEPTH = auto()


@dataclass(frozen=True)
class Relief:
    """`elevation` is in metres above the raster's datum."""

    elevation: Band
    lowest_m: float
    highest_m: float
    has_gaps: bool

    def sea_only(self, sea_level_m: float) -> Band:
        """The elevation, with NaN at and above sea level."""
        self.require_sea(sea_level_m)

        def read(block: Block) -> np.ndarray:
            values = self.elevation.read(block)
            return np.where(values < sea_level_m, values, np.nan)

        return replace(self.elevation, read=read)

    def require_sea(self, sea_level_m: float) -> None:
        if self.lowest_m >= sea_level_m:
            raise InputError(
                tr(
                    "No cell of {name} is below the sea level of {level:g} m. "
                    "Check whether its values are positive up or down.",
                    name=self.elevation.name,
                    level=sea_level_m,
                )
            )


def survey_relief(
    band: Band,
    positive: Positive = Positive.UP,
    metres_per_unit: float = 1.0,
    progress: Progress = SILENT,
) -> Relief:
    """Read the band once, for its range, its sign and nodata codes that it does not declare."""
    cells = above_zero = 0
    low, high = np.inf, -np.inf
    codes: set[float] = set()
    for block, _ in progress.each(blocks(band.frame)):
        values = band.read(block)
        values = values[~np.isnan(values)]
        if values.size and values.max() >= _NODATA_CODES[0]:
            is_code = np.isin(values, _NODATA_CODES)
            codes.update(np.unique(values[is_code]).tolist())
            values = values[~is_code]
        cells += values.size
        above_zero += int(np.count_nonzero(values >= 0))
        low, high = values.min(initial=low), values.max(initial=high)
    if cells == 0:
        raise InputError(
            tr("Every cell of {name} is nodata. Choose another raster or band.", name=band.name)
        )
    if codes:
        progress.warn(
            tr(
                "Cells of {name} that hold {codes} are taken as nodata.",
                name=band.name,
                codes=listing(f"{code:.0f}" for code in sorted(codes)),
            )
        )
    looks_like_depth = above_zero >= _NEARLY_ALL * cells and high > 0
    factor = metres_per_unit * _sign(band.name, positive, bool(looks_like_depth), progress)

    def read(block: Block) -> np.ndarray:
        values = band.read(block)
        for code in codes:
            values[values == code] = np.nan
        return values if factor == 1 else values * np.float32(factor)

    lowest, highest = sorted((float(low) * factor, float(high) * factor))
    return Relief(
        replace(band, read=read), lowest, highest, cells < band.frame.rows * band.frame.columns
    )


def _sign(name: str, positive: Positive, looks_like_depth: bool, progress: Progress) -> int:
    is_named_depth = positive is Positive.UP_UNLESS_DEPTH and "depth" in name.lower()
    goes_by_values = positive is Positive.AUTOMATIC or is_named_depth
    if positive is Positive.DOWN or (goes_by_values and looks_like_depth):
        progress.inform(tr("{name} is read as depth, positive down.", name=name))
        return -1
    progress.inform(tr("{name} is read as elevation, positive up.", name=name))
    if looks_like_depth:
        progress.warn(
            tr(
                "Nearly all of {name} is above zero. If it holds depths, set the values to "
                "positive down: otherwise banks are taken for hollows.",
                name=name,
            )
        )
    return 1

"""From a bathymetry raster, as people save it, to elevation in metres."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..grids.blocks import Band, Block, blocks
from ..progress import SILENT, Progress
from ..translation import tr
from . import vertical
from .vertical import DOWN, UP, Positive, ValueRange

_SURVEY_BLOCK = 1024
_LEAST_SHARE_OF_FILL = 0.005


@dataclass(frozen=True)
class Relief:
    """`elevation` is in metres above the raster's datum."""

    elevation: Band
    lowest_m: float
    highest_m: float
    has_gaps: bool
    fills_land_with_0: bool

    def shore_m(self, sea_level_m: float) -> float:
        """The height from which cells are land: the sea level, or the 0 that stands for land."""
        return min(sea_level_m, 0) if self.fills_land_with_0 else sea_level_m

    def sea_only(self, sea_level_m: float) -> Band:
        """The elevation, with NaN at and above sea level."""
        self.require_sea(sea_level_m)

        def read(block: Block) -> np.ndarray:
            values = self.elevation.read(block)
            return np.where(values < self.shore_m(sea_level_m), values, np.nan)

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
    metres_per_unit: float | None = None,
    progress: Progress = SILENT,
    sign_matters: bool = True,
) -> Relief:
    """Read the band once, for its range, its sign, and the blocks that have data.

    `metres_per_unit` overrides the declared unit. An unclear sign is refused if it matters.
    """
    unit_m = metres_per_unit or vertical.metres_per_unit(band)
    values, has_data = _scan(band, unit_m, progress)
    sign = vertical.direction(band, values, positive)
    if sign is None and sign_matters:
        raise vertical.undecided(band.name, values)
    if sign == DOWN:
        progress.inform(tr("{name} is read as depth, positive down.", name=band.name))
    elif sign == UP:
        progress.inform(tr("{name} is read as elevation, positive up.", name=band.name))
    if sign == UP and positive is Positive.DECLARED and values.lowest >= 0:
        progress.warn(
            tr(
                "All of {name} is above zero. If it holds depths, set the values to positive down: "
                "otherwise banks are taken for hollows.",
                name=band.name,
            )
        )
    if unit_m != 1:
        progress.inform(tr("One unit of {name} is {size:g} m.", name=band.name, size=unit_m))
    sign = sign or UP

    def read(block: Block) -> np.ndarray:
        stored = band.read(block)
        return stored if sign * unit_m == 1 else stored * np.float32(sign * unit_m)

    def may_have_data(block: Block) -> bool:
        touched = (slice(s.start // _SURVEY_BLOCK, -(-s.stop // _SURVEY_BLOCK)) for s in block)
        return bool(has_data[tuple(touched)].any())

    lowest, highest = sorted((sign * values.lowest, sign * values.highest))
    elevation = Band(band.name, band.frame, read, may_have_data=may_have_data)
    fills_land_with_0 = highest == 0 > lowest and values.share_zero > _LEAST_SHARE_OF_FILL
    return Relief(elevation, lowest, highest, values.has_gaps, fills_land_with_0)


def sea_elevations(band: Band, progress: Progress = SILENT) -> np.ndarray:
    """Elevations in metres, from a small band whose cells are known to lie at sea.

    The few that have the other sign are on the shore, and say nothing of the file's convention.
    """
    (whole,) = blocks(band.frame, max(band.frame.shape))
    stored = band.read(whole)
    if np.isnan(stored).all():
        return stored
    usual_sign = 1 if np.nansum(np.sign(stored)) > 0 else -1
    at_sea = Band.of(np.where(stored * usual_sign >= 0, stored, np.nan), band.frame, band.name)
    at_sea = replace(at_sea, attributes=band.attributes)
    messages_only = Progress(inform=progress.inform, warn=progress.warn)
    positive = Positive.AUTOMATIC
    if vertical.direction(at_sea, _scan(at_sea, 1, SILENT)[0], positive) is None:
        positive = Positive.DOWN if usual_sign > 0 else Positive.UP
    survey_relief(at_sea, positive, None, messages_only).require_sea(0)
    return stored * (-usual_sign * vertical.metres_per_unit(band))


def _scan(band: Band, unit_m: float, progress: Progress) -> tuple[ValueRange, np.ndarray]:
    """The range of the values, and for each block whether it has any."""
    cells = positive = negative = 0
    low, high = np.inf, -np.inf
    has_data = np.zeros([-(-length // _SURVEY_BLOCK) for length in band.frame.shape], bool)
    for block, _ in progress.each(blocks(band.frame, _SURVEY_BLOCK)):
        values = band.read(block)
        values = values[~np.isnan(values)]
        has_data[block[0].start // _SURVEY_BLOCK, block[1].start // _SURVEY_BLOCK] = values.size
        cells += values.size
        positive += int(np.count_nonzero(values > 0))
        negative += int(np.count_nonzero(values < 0))
        low, high = values.min(initial=low), values.max(initial=high)
    if cells == 0:
        raise InputError(
            tr("Every cell of {name} is nodata. Choose another raster or band.", name=band.name)
        )
    has_gaps = cells < band.frame.rows * band.frame.columns
    share = positive / max(positive + negative, 1)
    ends = float(low) * unit_m, float(high) * unit_m
    return ValueRange(*ends, share, 1 - (positive + negative) / cells, has_gaps), has_data

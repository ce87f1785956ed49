"""The keywords and the result that the ocean indices share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

from ..cube_keywords import CubeKeywords, Depth, DepthKeywords
from ..keywords import Keywords, Limits, ReportKeywords, TableLike, TableOutput
from ..result import Result

if TYPE_CHECKING:
    import pandas as pd

NAO_WINTER = (12, 3)
WHOLE_YEAR = (1, 12)

Month = Annotated[int | None, Limits(1, 12)]
BELOW_SURFACE = Limits(0.1, 12000)


class SeriesKeywords(ReportKeywords, CubeKeywords):
    """group: The model or run, which is written in a `group` column.
    table: An earlier series table. The result holds it too, joined to the new series.
    output: A file for the resulting `table`.
    """

    group: str = ""
    table: "TableLike | None" = None
    output: TableOutput = True


class NameKeywords(Keywords):
    """name: Of the new column. By default, that of the index or of the variable."""

    name: str = ""


class RegionKeywords(CubeKeywords):
    """regions: Polygons in any CRS, each of which gets a series. By default, the whole grid.
    region_field: The fields that name the regions. Polygons of the same name form one region. By
        default a field called region, name or label, or else numbers from 1.
    """

    regions: "TableLike | None" = None
    region_field: Sequence[str] = ()


class ZerosKeywords(Keywords):
    """zeros: Whether cells that are always 0 are "land" or real "values". With "automatic", they
    are land if the input marks no cell as missing.
    """

    zeros: Literal["automatic", "land", "values"] = "automatic"


class DepthRangeKeywords(ZerosKeywords, DepthKeywords):
    """depth_min: The top of a range of depths, in metres. By default 0.
    depth_max: Its bottom. If this is given, each cell is averaged over the range, by thickness.
    """

    depth_min: Depth = None
    depth_max: Depth = None


class MissingMonthsKeywords(Keywords):
    """max_missing: A year that lacks more of its months than this is a gap."""

    max_missing: Annotated[int, Limits(0, 11)] = 0


class SeasonKeywords(MissingMonthsKeywords):
    """season_start: The first month of the season, from 1 for January.
    season_end: Its last month, which is included. A season that crosses the new year belongs to
        the year in which it ends.
    bloom: A table from `bloom_timing`. Each year then counts from the start to the peak of its
        bloom, in place of a season.
    remove_seasons: With `bloom`, whether the mean seasonal cycle is taken out. Otherwise a late
        bloom moves all indices that have seasons at once, which makes false links between them.
    """

    season_start: Month = None
    season_end: Month = None
    bloom: "TableLike | None" = None
    remove_seasons: bool = False


class PeriodKeywords(SeasonKeywords):
    """period: A row for every month ("monthly"), for a "season" of every year, or for every
    "bloom". By default a season or a bloom table decides, where one is given.
    """

    period: Literal["monthly", "season", "bloom"] | None = None


class SeriesResult(Result):
    """table: A DataFrame with a row per time, group and region, and a column per variable.
    group: The group of the new series: the one given, or that of the bloom table, or "".
    """

    table: "pd.DataFrame"
    group: str

"""The parameters that the ocean indices share, and the handing over of their series."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterDefinition

from ...algorithms.translation import tr
from ...api.indices.keywords import WHOLE_YEAR, SeriesResult
from .. import cube_input
from ..algorithm import Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    features,
    fields,
    number,
    switch,
    table_output,
    text,
)

if TYPE_CHECKING:
    from ..run import Run

MODULES = cube_input.CUBE_MODULES
METHOD_SOURCE = tr("The method follows Bénard et al. (2025), doi:10.5194/esd-16-1085-2025.")

_PERIODS = {
    "monthly": tr("Every month"),
    "season": tr("A season of every year"),
    "bloom": tr("From the start to the peak of every bloom"),
}
_ZEROS = {
    "automatic": tr("Automatic"),
    "land": tr("Land"),
    "values": tr("Real values"),
}


def depth_parameters() -> Iterator[QgsProcessingParameterDefinition]:
    yield cube_input.depth_parameter()
    tooltip = tr("With a bottom, each cell is averaged over this range, by thickness. Empty is 0.")
    yield number("DEPTH_MIN", tr("Top of the depth range (m)"), tooltip)
    tooltip = tr("Such as 100 for the nutrients of the top 100 m. Empty means a single level.")
    yield number("DEPTH_MAX", tr("Bottom of the depth range (m)"), tooltip)
    yield zeros_parameter()


def zeros_parameter() -> QgsProcessingParameterDefinition:
    tooltip = tr(
        "Some models write land as 0. Automatic takes such cells as land if the file marks no "
        "cell as missing."
    )
    return advanced(choice("ZEROS", tr("Cells that are always 0"), tooltip, _ZEROS))


def region_parameters(
    when_empty: str | None = None, required: bool = False
) -> Iterator[Definition]:
    tooltip = tr("A series is made for each polygon, from the cells whose centres lie in it.")
    if not required:
        tooltip += " " + (when_empty or tr("Empty means the whole grid."))
    yield features("REGIONS", tr("Regions"), tooltip, SourceType.VectorPolygon)
    tooltip = tr(
        "Polygons of the same name form one region. Empty means a field called region, name or "
        "label, or else numbers from 1."
    )
    yield fields("REGION_FIELD", tr("Names of the regions"), tooltip, layer="REGIONS")


def period_parameter(otherwise: str) -> Definition:
    tooltip = tr("If none is chosen, a bloom table or a season decides, where one is given.")
    return choice("PERIOD", tr("Period"), f"{tooltip} {otherwise}", _PERIODS)


def window_parameters(season: tuple[int, int] = WHOLE_YEAR) -> Iterator[Definition]:
    tooltip = tr("From 1 for January to 12. Empty means {month}.", month=season[0])
    yield number("SEASON_START", tr("First month of the season"), tooltip)
    tooltip = tr(
        "It is included. A season that crosses the new year, such as 11 to 4, belongs to the "
        "year in which it ends. Empty means {month}.",
        month=season[1],
    )
    yield number("SEASON_END", tr("Last month of the season"), tooltip)
    tooltip = tr(
        "A table from Bloom timing. Each year then counts from the start to the peak of its "
        "bloom, in place of a season."
    )
    yield features("BLOOM", tr("Bloom table"), tooltip, SourceType.Vector)
    tooltip = tr(
        "With a bloom table. Otherwise a late bloom moves all indices that have seasons at once, "
        "which makes false links between them."
    )
    yield switch("REMOVE_SEASONS", tr("Take out the mean seasonal cycle"), tooltip)
    yield missing_parameter()


def missing_parameter() -> Definition:
    tooltip = tr("A year that lacks more of its months than this is a gap.")
    return advanced(number("MAX_MISSING", tr("Months that may be missing"), tooltip))


def name_parameter(default: str) -> Definition:
    tooltip = tr("Empty means {default}.", default=default)
    return text("NAME", tr("Name of the new column"), tooltip)


def table_parameters() -> Iterator[Definition]:
    tooltip = tr(
        "The model or run, written in a group column. Set it in each row of a batch run, so that "
        "the tables can be joined."
    )
    yield text("GROUP", tr("Group"), tooltip)
    tooltip = tr("An earlier series table. The output holds it too, joined to the new series.")
    yield features("TABLE", tr("Add to this table"), tooltip, SourceType.Vector)
    yield output_parameter()


def output_parameter() -> Definition:
    tooltip = tr("A row per time, group and region, and a column per variable.")
    return table_output("OUTPUT", tr("Series"), tooltip)


def show_series(run: "Run", found: SeriesResult, title: str) -> None:
    run.outputs.table("OUTPUT", found.table, layer_name(found, title))


def layer_name(found: SeriesResult, title: str) -> str:
    """With the group, which tells the models of a batch run apart."""
    return f"{title} ({found.group})" if found.group else title

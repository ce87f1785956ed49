"""The parameters that training and the choice of predictors share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber, QgsProcessingParameterCrs

from ...algorithms.translation import tr
from ..algorithm import Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    explained,
    features,
    fields,
    grain_fields,
    number,
    raster,
    seed,
    table_output,
    text,
)
from .raster_input import predictors_parameter

if TYPE_CHECKING:
    from ...algorithms.sediment.model import Settings
    from ..run import Run

_DENOMINATORS = {"gravel": tr("Gravel"), "sand": tr("Sand"), "mud": tr("Mud")}
_BALANCES = {"none": tr("No"), "class": tr("By EUNIS class"), "space": tr("Across space")}


def sample_parameters() -> Iterator[Definition]:
    tooltip = tr("Points with grain sizes, or a table with longitude and latitude fields.")
    yield features("INPUT", tr("Samples"), tooltip, SourceType.Vector)
    yield from grain_fields()
    tooltip = tr("Every band is a predictor. They may differ in CRS, cell size and extent.")
    yield predictors_parameter(tooltip, optional=True)
    tooltip = tr("Predictors that the samples already hold. To map, give rasters of these names.")
    yield fields("PREDICTOR_FIELDS", tr("Predictor fields"), tooltip, optional=True)
    tooltip = tr(
        "Comma-separated names of predictors whose numbers are codes. Rasters with a colour table "
        "and fields of words are categorical anyway."
    )
    yield text("CATEGORICAL", tr("Categorical predictors"), tooltip)


def forest_parameters(trees: int) -> Iterator[Definition]:
    tooltip = tr("More trees give steadier results, and take longer.")
    yield number("TREES", tr("Trees per forest"), tooltip, trees, 1, 10_000)
    yield from map(advanced, _rare_parameters())
    yield seed()


def sample_outputs() -> Iterator[Definition]:
    tooltip = tr("The rows that could not be used, each with the reason.")
    kind = SourceType.VectorPoint
    yield table_output("OUTPUT_LEFT_OUT", tr("Samples left out"), tooltip, kind)
    yield QgsProcessingOutputNumber("SAMPLES_USED", tr("Samples used"))


def read_settings(run: "Run") -> "Settings":
    from ...algorithms.sediment.logratios import LogRatios
    from ...algorithms.sediment.model import Balance, Settings

    return Settings(
        run.integer("TREES"),
        run.integer("SEED"),
        LogRatios(run.choice("DENOMINATOR", _DENOMINATORS), run.number("FLOOR")),
        Balance(run.choice("BALANCE", _BALANCES)),
        int(run.optional_number("PREDICTORS_PER_SPLIT") or 0),
        run.optional_number("BLOCK_SIZE"),
    )


def _rare_parameters() -> Iterator:
    tooltip = tr("A raster to whose cells the predictors are aligned. By default, the finest one.")
    yield raster("GRID", tr("Grid"), tooltip, optional=True)
    tooltip = tr("For a table: the field of x or longitude, and then that of y or latitude.")
    yield fields("XY_FIELDS", tr("Coordinate fields"), tooltip, optional=True)
    crs = QgsProcessingParameterCrs("SAMPLE_CRS", tr("CRS of the samples"), None, True)
    yield explained(crs, tr("For samples whose layer has no CRS, or the wrong one."))
    tooltip = tr(
        "Samples with the same value stay together in validation, as those at one position or in "
        "one cell always do."
    )
    yield fields("STATION_FIELD", tr("Station field"), tooltip, optional=True)
    tooltip = tr("The side of the squares that are held out. By default, about 25 hold samples.")
    yield number("BLOCK_SIZE", tr("Spatial block size (km)"), tooltip, None, 0.001)
    tooltip = tr(
        "Draws rare classes, or thinly sampled blocks, more often. Rare classes are then found "
        "more often, but probabilities and intervals no longer follow the samples' frequencies."
    )
    yield choice("BALANCE", tr("Balance the bags"), tooltip, _BALANCES)
    tooltip = tr("The part that the other two are divided by. The paper uses gravel.")
    yield choice("DENOMINATOR", tr("Denominator of the log-ratios"), tooltip, _DENOMINATORS)
    tooltip = tr("Zero has no logarithm, so smaller parts are raised to this in the log-ratios.")
    yield number("FLOOR", tr("Floor (%)"), tooltip, 0.1, 1e-6, 5)
    tooltip = tr("How many are tried at each split. By default, a third of them.")
    yield number("PREDICTORS_PER_SPLIT", tr("Predictors per split"), tooltip, None, 1, 10_000)

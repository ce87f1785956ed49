"""The parameters and layers that training and the choice of predictors share."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterCrs,
    QgsProcessingParameterField,
)

from ...algorithms.translation import tr
from ...ui.styles.vectors import Categories, Plain
from ..algorithm import Definition
from ..parameters import (
    SourceType,
    advanced,
    choice,
    explained,
    features,
    fields,
    file_output,
    number,
    raster,
    report_output,
    seed,
    table_output,
    text,
)
from .shared import predictors_parameter

if TYPE_CHECKING:
    import pandas as pd

    from ...api.seabed.results import TrainResult
    from ...ui.styles import Style
    from ..run import Run

ENSEMBLE_HELP = tr(
    "By default the model is an ensemble: forests with and without position, kriged residuals and "
    "an additive model. The survey's own validation weighs them, and calibrates the intervals and "
    "probabilities. Far from the samples, only the predictors count."
)
VALIDATION_HELP = tr(
    "The spatial score is the one to expect of the map: its held-out samples lie as far from the "
    "others as the map's cells do. Out-of-bag and a random third say what to expect among the "
    "samples. The saved model is fitted on all samples, and holds their positions and its scores."
)

_DENOMINATORS = {"gravel": tr("Gravel"), "sand": tr("Sand"), "mud": tr("Mud")}
_METHODS = {
    "ensemble": tr("Ensemble that uses position"),
    "forest": tr("Plain random forest, as in the paper"),
}


def samples_parameter() -> Definition:
    tooltip = tr("Points with their measurements, or a table with longitude and latitude fields.")
    return features("INPUT", tr("Samples"), tooltip, SourceType.Vector)


def target_parameter(label: str) -> QgsProcessingParameterField:
    tooltip = tr(
        "A number such as median grain size, or a class such as hard and soft. If classes have "
        "numbers for codes, also name the field among the categorical predictors."
    )
    parameter = fields("TARGET", label, tooltip)
    parameter.setAllowMultiple(False)
    parameter.setMetadata({})  # Our chooser would let several be ticked.
    return parameter


def predictor_parameters() -> Iterator[Definition]:
    tooltip = tr("Every band is a predictor. They may differ in CRS, cell size and extent.")
    yield predictors_parameter(tooltip)
    tooltip = tr("Predictors that the samples already hold. To map, give rasters of these names.")
    yield fields("PREDICTOR_FIELDS", tr("Predictor fields"), tooltip)
    tooltip = tr(
        "Comma-separated names of predictors whose numbers are codes. Rasters with a colour table "
        "and fields of words are categorical anyway."
    )
    yield text("CATEGORICAL", tr("Categorical predictors"), tooltip)


def training_parameters(has_fractions: bool) -> Iterator[Definition]:
    """The parameters that come after the target's fields."""
    yield from predictor_parameters()
    tooltip = tr("Places where rock was seen. The model then also predicts where rock is.")
    yield features("ROCK_POINTS", tr("Rock observations"), tooltip, SourceType.VectorPoint)
    tooltip = tr("The ensemble is more accurate. The plain forest knows only the predictors.")
    yield choice("METHOD", tr("Method"), tooltip, _METHODS)
    yield from forest_parameters(has_fractions)
    tooltip = tr("The trained model, for mapping. It holds the samples' positions and values.")
    yield file_output("OUTPUT", tr("Model"), tooltip, tr("Sediment models (*.npz)"))
    tooltip = tr("A row for each validation, target and metric. Shares run from 0 to 1.")
    yield table_output("OUTPUT_METRICS", tr("Metrics"), tooltip)
    tooltip = tr("Each sample as measured, and as predicted while it was held out.")
    yield table_output("OUTPUT_POINTS", tr("Validation points"), tooltip, SourceType.VectorPoint)
    tooltip = tr("Of each predictor in each forest, by node purity and by permutation.")
    yield table_output("OUTPUT_IMPORTANCE", tr("Importance"), tooltip)
    yield from sample_outputs()
    yield report_output()


def forest_parameters(has_fractions: bool) -> Iterator[Definition]:
    tooltip = tr("More trees give steadier results, and take longer.")
    yield number("TREES", tr("Trees per forest"), tooltip)
    yield from map(advanced, _rare_parameters(has_fractions))
    yield seed()


def sample_outputs() -> Iterator[Definition]:
    tooltip = tr("The rows that could not be used, each with the reason.")
    kind = SourceType.VectorPoint
    yield table_output("OUTPUT_LEFT_OUT", tr("Samples left out"), tooltip, kind)
    yield QgsProcessingOutputNumber("SAMPLES_USED", tr("Samples used"))


def show_training(run: "Run", found: "TrainResult", metrics_title: str, style: Categories) -> None:
    run.progress.inform(found.summary)
    run.outputs.table("OUTPUT_METRICS", found.metrics, metrics_title)
    run.outputs.table("OUTPUT_IMPORTANCE", found.importance, tr("Importance of predictors"))
    _show_samples(run, "OUTPUT_POINTS", found.points, tr("Validation points"), style)
    show_left_out(run, found.left_out, found.samples_used)


def right_or_wrong(field: str, right: str, wrong: str) -> Categories:
    return Categories(field, [(1, right, "#0072b2"), (0, wrong, "#e69f00")])


def show_left_out(run: "Run", left_out: "pd.DataFrame", samples_used: int) -> None:
    run.outputs.values["SAMPLES_USED"] = samples_used
    _show_samples(run, "OUTPUT_LEFT_OUT", left_out, tr("Samples left out"), Plain("#d55e00", 1.6))


def _show_samples(run: "Run", name: str, table: "pd.DataFrame", title: str, style: "Style") -> None:
    if "geometry" in table:
        run.show_features(name, table, title, style, Qgis.WkbType.Point)
    else:
        run.outputs.table(name, table, title)


def _rare_parameters(has_fractions: bool) -> Iterator:
    tooltip = tr("A raster to whose cells the predictors are aligned. By default, the finest one.")
    yield raster("GRID", tr("Grid"), tooltip)
    tooltip = tr("For a table: the field of x or longitude, and then that of y or latitude.")
    coordinates = fields("XY_FIELDS", tr("Coordinate fields"), tooltip)
    coordinates.setMetadata({})  # QGIS's own chooser keeps the order in which fields are chosen.
    yield coordinates
    crs = QgsProcessingParameterCrs("SAMPLE_CRS", tr("CRS of the samples"))
    yield explained(crs, tr("For samples whose layer has no CRS, or the wrong one."))
    tooltip = tr(
        "Samples with the same value stay together in validation, as those at one position or in "
        "one cell always do."
    )
    yield fields("STATION_FIELD", tr("Station field"), tooltip)
    tooltip = tr("Validates on squares of this side. By default, the folds are matched to the map.")
    yield number("BLOCK_SIZE", tr("Spatial block size (km)"), tooltip)
    tooltip = tr(
        "Draws rare classes, or thinly sampled blocks, more often. Rare classes are then found "
        "more often, but probabilities and intervals no longer follow the samples' frequencies."
    )
    by_class = tr("By EUNIS class") if has_fractions else tr("By class, or by range of values")
    balances = {"none": tr("No"), "class": by_class, "space": tr("Across space")}
    yield choice("BALANCE", tr("Balance the bags"), tooltip, balances)
    if has_fractions:
        tooltip = tr("The part that the other two are divided by. The paper uses gravel.")
        yield choice("DENOMINATOR", tr("Denominator of the log-ratios"), tooltip, _DENOMINATORS)
        tooltip = tr(
            "Zero has no logarithm, so smaller parts are raised to this in the log-ratios."
        )
        yield number("FLOOR", tr("Floor (%)"), tooltip)
    tooltip = tr("How many are tried at each split. By default, a third to a half of them.")
    yield number("PREDICTORS_PER_SPLIT", tr("Predictors per split"), tooltip)

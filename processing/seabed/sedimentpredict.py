"""`shelfsea:sedimentpredict`"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterFile

from ...algorithms.sediment.schemes import (
    DEFAULT_TRACE_PERCENT,
    FOLK,
    FOLK_5,
    FOLK_7,
    SIMPLIFIED_FOLK,
)
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..cluster_input import scheduler_parameter
from ..parameters import (
    SourceType,
    advanced,
    choice,
    explained,
    features,
    number,
    raster,
    raster_output,
    report_output,
)
from .raster_input import (
    METHOD_SOURCE,
    MODULES,
    choose_grid,
    predictors_parameter,
    read_bands,
)

if TYPE_CHECKING:
    from ...algorithms.grids.frame import Frame
    from ...algorithms.io.sediment_maps import RockMask
    from ..run import Run

_ESTIMATORS = {
    "expected": tr("Expected fractions"),
    "log_ratio": tr("Back-transformed mean log-ratio, as in the paper"),
}
_FOLK_SCHEMES = {scheme: scheme.title for scheme in (SIMPLIFIED_FOLK, FOLK, FOLK_7, FOLK_5)}


class SedimentPredict(Algorithm):
    key = "sedimentpredict"
    title = tr("Map sediment")
    section = SEABED
    keywords = tr("sediment, substrate, predict, EUNIS, Folk, habitat, uncertainty, mud, rock")
    needs = MODULES
    manual = (
        tr("Maps mud, sand and gravel, their classes and their uncertainty from a trained model."),
        tr(
            "Give the rasters that the model was trained on, in any order. The forests weigh the "
            "training samples for each cell; the weighted mean gives the expected fractions, and "
            "the same weights give 95% intervals and the probability of each class. The class "
            "maps show the most probable class."
        ),
        tr(
            "The paper's estimator back-transforms the mean log-ratios, and classifies the result. "
            "It exaggerates whichever fraction is largest."
        ),
        tr(
            "Outside the area of applicability the predictors are unlike those at any sample, and "
            "the validation's scores do not hold."
        ),
        METHOD_SOURCE,
    )

    def declare(self) -> Iterator[Definition]:
        model = QgsProcessingParameterFile(
            "MODEL", tr("Model"), fileFilter=tr("Sediment models (*.npz);;All files (*.*)")
        )
        yield explained(model, tr('The file that "Train a sediment model" wrote.'))
        tooltip = tr("Matched to the model's predictors by name, in any order.")
        yield predictors_parameter(tooltip, optional=False)
        tooltip = tr("Expected fractions are unbiased. The paper's estimator is for comparison.")
        yield choice("ESTIMATOR", tr("Estimator"), tooltip, _ESTIMATORS)
        tooltip = tr("The classes of the Folk map.")
        yield choice("FOLK_SCHEME", tr("Folk scheme"), tooltip, _FOLK_SCHEMES)
        tooltip = tr("Cells whose centres lie inside are rock, and have no fractions.")
        yield features("ROCK_AREAS", tr("Rock polygons"), tooltip, SourceType.VectorPolygon, True)
        tooltip = tr("Cells that are neither 0 nor nodata in this raster are rock.")
        yield advanced(raster("ROCK_MASK", tr("Rock raster"), tooltip, optional=True))
        tooltip = tr("For a model trained with rock points: from this probability up, it is rock.")
        yield advanced(number("ROCK_THRESHOLD", tr("Rock threshold"), tooltip, 0.5, 0.01, 1))
        tooltip = tr("A raster on whose cells to map. By default, the model's own grid.")
        yield advanced(raster("GRID", tr("Grid"), tooltip, optional=True))
        tooltip = tr('In Folk 15, a sediment is "slightly gravelly" from this much gravel upwards.')
        yield advanced(
            number("TRACE", tr("Trace of gravel (%)"), tooltip, DEFAULT_TRACE_PERCENT, 0.0, 5)
        )
        yield scheduler_parameter()

        yield raster_output("OUTPUT", tr("Fractions"), tr("Mud, sand and gravel in percent."))
        tooltip = tr("The lower end, upper end and width, for both log-ratios and each fraction.")
        yield raster_output("OUTPUT_INTERVALS", tr("95% intervals"), tooltip)
        tooltip = tr("1 mud and sandy mud, 2 sand and muddy sand, 3 coarse, 4 mixed, 5 rock.")
        yield raster_output("OUTPUT_EUNIS", tr("EUNIS classes"), tooltip)
        yield raster_output("OUTPUT_FOLK", tr("Folk classes"), tr("In the chosen Folk scheme."))
        tooltip = tr("From 0 to 1: a band for each EUNIS class, and then for each Folk class.")
        yield raster_output("OUTPUT_PROBABILITIES", tr("Class probabilities"), tooltip, False)
        tooltip = tr("The probability of the mapped class: a band for EUNIS and one for Folk.")
        yield raster_output("OUTPUT_CONFIDENCE", tr("Confidence"), tooltip)
        tooltip = tr("1 where the validation's scores hold, and 0 where the model extrapolates.")
        yield raster_output("OUTPUT_APPLICABILITY", tr("Area of applicability"), tooltip)
        tooltip = tr("How unlike the nearest sample a cell is; two samples are 1 apart on average.")
        yield raster_output("OUTPUT_DISSIMILARITY", tr("Dissimilarity index"), tooltip, False)
        tooltip = tr("From 0 to 1. Only a model trained with rock points gives it.")
        yield raster_output("OUTPUT_ROCK", tr("Probability of rock"), tooltip, False)
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...algorithms.io.model_file import read_model
        from ...algorithms.io.predictors import match
        from ...algorithms.io.sediment_maps import write_maps
        from ...algorithms.sediment.estimates import Estimator
        from ...algorithms.sediment.mapping import Mapper, Product
        from ...ui.styles.sediment import present

        reading, mapping, _ = run.progress.split(1, 30, 1)
        executor = run.cluster(run.text("SCHEDULER")) or run.executor
        model = read_model(Path(run.files("MODEL")[0]), reading)
        outputs = {product: f"OUTPUT_{product.name}" for product in Product}
        outputs[Product.FRACTIONS] = "OUTPUT"
        outputs = {product: name for product, name in outputs.items() if run.outputs.wants(name)}
        if Product.ROCK in outputs and not model.rock:
            del outputs[Product.ROCK]
            run.progress.warn(tr("There is no map of rock: the model was not trained on any."))
        products = set(outputs)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.sediment_maps import PRODUCTS_SHOWN

            products |= PRODUCTS_SHOWN
        mapper = Mapper(
            model,
            products,
            Estimator(run.choice("ESTIMATOR", _ESTIMATORS)),
            run.choice("FOLK_SCHEME", _FOLK_SCHEMES),
            run.number("TRACE"),
            run.number("ROCK_THRESHOLD"),
        )
        matched = match([p.name for p in model.predictors], read_bands(run, "PREDICTORS"))
        bands = [
            replace(band, is_categorical=bool(predictor.categories))
            for band, predictor in zip(matched, model.predictors, strict=True)
        ]
        grid = choose_grid(run, bands, model.grid)
        paths = {product: run.outputs.path(name) for product, name in outputs.items()}
        overview = write_maps(mapper, bands, grid, paths, _rock_mask(run, grid), mapping, executor)
        for product, title, style in present(overview):
            if product in outputs:
                run.outputs.raster(outputs[product], title, style)
        if run.outputs.wants("OUTPUT_REPORT"):
            from ...reports.sediment_maps import map_report

            run.write_report(map_report(overview))


def _rock_mask(run: "Run", grid: "Frame") -> "RockMask":
    from ...algorithms.io.sediment_maps import RockMask
    from ..features import GEOMETRY

    polygons = [
        polygon
        for table in run.tables("ROCK_AREAS")
        for polygon in run.read(table, [], grid.crs)[GEOMETRY].dropna()
    ]
    return RockMask(grid, read_bands(run, "ROCK_MASK")[:1], polygons)

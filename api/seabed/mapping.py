"""From a model and rasters to maps, whatever its target."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...algorithms.io.model_file import read_model
from ...algorithms.io.sediment_maps import RockMask, write_maps
from ...algorithms.sediment.mapping import Mapper
from ...algorithms.sediment.products import Product, products_of
from ...algorithms.sediment.trained import SeabedModel
from ...algorithms.translation import tr
from ...reports.seabed_words import map_summary
from ..job import Job
from .keywords import MapKeywords
from .raster_input import bands_for, choose_grid, predictor_bands
from .results import TrainResult

if TYPE_CHECKING:
    from ...reports.layout import Report

_SHARED = Product.APPLICABILITY, Product.DISSIMILARITY, Product.ROCK


def model_from(given: Any, job: Job) -> SeabedModel:
    """From a file, from the result of training, or as it is."""
    if isinstance(given, TrainResult):
        return given.model
    if isinstance(given, SeabedModel):
        return given
    job.protect([str(given)])
    return read_model(Path(given).expanduser(), job.progress.split(1, 30)[0])


def outputs_of(model: SeabedModel) -> dict[Product, str]:
    """The keyword of each map that a model of this target has."""
    main, *others = products_of(model.target)
    return {main: "output"} | {p: f"output_{p.name.lower()}" for p in (*others, *_SHARED)}


def make_maps(
    given: MapKeywords, mapper: Mapper, job: Job, attributes: Mapping[str, str]
) -> dict[str, Any]:
    """The fields of a `MapResult`. `attributes` names the output behind each further field."""
    model, (_, mapping, _) = mapper.model, job.progress.split(1, 30, 1)
    executor = job.cluster(given.scheduler) or job.executor
    outputs = {product: name for product, name in outputs_of(model).items() if job.wants(name)}
    if Product.ROCK in outputs and not model.rock:
        del outputs[Product.ROCK]
        job.progress.warn(tr("There is no map of rock: the model was not trained on any."))
    products = list(outputs)
    if job.staged("output_report"):
        shown = (*products_of(model.target), Product.APPLICABILITY)
        products += [p for p in shown if p not in (*products, Product.PROBABILITIES)]
    mapper = replace(mapper, products=products, rock_threshold=given.rock_threshold)
    bands = bands_for(model, given.predictors, job)
    grid = choose_grid(given.grid, bands, job, model.grid)
    areas = [
        shape for t in job.tables_from(given.rock_areas) for shape in t.geometries_in(grid.crs)
    ]
    polygons = [shape for shape in areas if shape is not None]
    rock = RockMask(grid, predictor_bands(given.rock_mask, job)[:1], polygons)
    paths = {product: job.path(name) for product, name in outputs.items()}
    overview = write_maps(mapper, bands, grid, paths, rock, mapping, executor)

    def report() -> "Report":
        from ...reports.seabed_maps import map_report

        return map_report(overview)

    common = Product.INTERVALS, Product.PROBABILITIES, Product.CONFIDENCE, *_SHARED
    names = {p.name.lower(): f"output_{p.name.lower()}" for p in common} | dict(attributes)
    maps = {
        attribute: job.streamed_map(name) if name in outputs.values() else lambda: None
        for attribute, name in names.items()
    }
    return maps | {"summary": map_summary(overview), "overview": overview, "log": job.log(report)}

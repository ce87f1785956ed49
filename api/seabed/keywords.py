"""The keywords that the functions of seabed models share."""

from collections.abc import Sequence
from dataclasses import field
from os import PathLike
from typing import TYPE_CHECKING, Annotated, Literal

from ...algorithms.sediment.schemes import ROCK_THRESHOLD
from ..keywords import (
    ClusterKeywords,
    FileOutput,
    Keywords,
    Limits,
    RasterLike,
    RasterOutput,
    ReportKeywords,
    SeedKeywords,
    TableLike,
    TableOutput,
)

if TYPE_CHECKING:
    from ...algorithms.sediment.trained import SeabedModel
    from .results import TrainResult

Trees = Annotated[int, Limits(1, 10_000)]


class SampleKeywords(ReportKeywords, SeedKeywords):
    """input: The samples: points in any CRS, or a table with coordinate fields.
    predictors: Rasters, of which every band is a predictor. They may differ in CRS and cell size.
    predictor_fields: Predictors that the samples already hold.
    categorical: The names of the predictors, or of the target, whose numbers are codes.
    grid: A raster to whose cells the predictors are aligned. By default, the finest predictor.
    xy_fields: For a table: the field of x or longitude, and then that of y or latitude.
    sample_crs: For samples that have no CRS, or the wrong one.
    station_field: Samples with the same value stay together in validation.
    block_size: The side in km of square blocks to validate on. By default, folds are made whose
        distances from the samples match those of the map.
    balance: "class" draws rare classes more often, and "space" thinly sampled blocks.
    predictors_per_split: How many predictors are tried at each split of a tree.
    output_left_out: A file for `left_out`.
    """

    input: "TableLike" = field(kw_only=False)
    predictors: "RasterLike | Sequence[RasterLike] | None" = None
    predictor_fields: Sequence[str] = ()
    categorical: Sequence[str] = ()
    grid: "RasterLike | None" = None
    xy_fields: Sequence[str] = ()
    sample_crs: str = ""
    station_field: Sequence[str] = ()
    block_size: Annotated[float | None, Limits(0.001)] = None
    balance: Literal["none", "class", "space"] = "none"
    predictors_per_split: Annotated[int | None, Limits(1, 10_000)] = None
    output_left_out: TableOutput = True


class FractionKeywords(Keywords):
    """mud: The field of grains under 63 µm, in percent or as a fraction. Several are summed.
    sand: Likewise, from 63 µm to 2 mm.
    gravel: Likewise, from 2 mm.
    denominator: The part that the other two are divided by, in the log-ratios.
    floor: In percent. Zero has no logarithm, so smaller parts are raised to this in the log-ratios.
    """

    mud: Sequence[str]
    sand: Sequence[str]
    gravel: Sequence[str]
    denominator: Literal["gravel", "sand", "mud"] = "gravel"
    floor: Annotated[float, Limits(1e-6, 5)] = 0.1


class TrainKeywords(SampleKeywords):
    """rock_points: Places where rock was seen. The model then also predicts where rock is.
    method: "ensemble" also uses position, and is weighted and calibrated by its validation.
        "forest" is a plain random forest on the predictors, as in Stephens and Diesing (2015).
    trees: The number of trees in each forest.
    output: A file for `model`, by custom ending in .npz.
    output_metrics: A file for `metrics`.
    output_points: A file for `points`.
    output_importance: A file for `importance`.
    """

    rock_points: "TableLike | None" = None
    method: Literal["ensemble", "forest"] = "ensemble"
    trees: Trees = 1000
    output: FileOutput = True
    output_metrics: TableOutput = True
    output_points: TableOutput = True
    output_importance: TableOutput = False


class MapKeywords(ReportKeywords, ClusterKeywords):
    """model: A model's file, or the result of training, or its `model`.
    predictors: The rasters, which are matched to the model's predictors by name.
    rock_areas: Polygons. Cells whose centres lie inside are rock.
    rock_mask: A raster. Cells of 0.5 or more are rock, so it may be a probability.
    rock_threshold: For a model trained with rock points: from this probability up, it is rock.
    grid: A raster on whose cells to map. By default, the model's own grid.
    output_intervals: A GeoTIFF of `intervals`, or False to skip them.
    output_probabilities: A GeoTIFF of `probabilities`, or True to compute them.
    output_confidence: A GeoTIFF of `confidence`, or False to skip it.
    output_applicability: A GeoTIFF of `applicability`, or False to skip it.
    output_dissimilarity: A GeoTIFF of `dissimilarity`, or True to compute it.
    output_rock: A GeoTIFF of `rock`, or True to compute it.
    """

    model: "str | PathLike[str] | TrainResult | SeabedModel" = field(kw_only=False)
    predictors: "RasterLike | Sequence[RasterLike]" = field(kw_only=False)
    rock_areas: "TableLike | None" = None
    rock_mask: "RasterLike | None" = None
    rock_threshold: Annotated[float, Limits(0.01, 1)] = ROCK_THRESHOLD
    grid: "RasterLike | None" = None
    output_intervals: RasterOutput = True
    output_probabilities: RasterOutput = False
    output_confidence: RasterOutput = True
    output_applicability: RasterOutput = True
    output_dissimilarity: RasterOutput = False
    output_rock: RasterOutput = False

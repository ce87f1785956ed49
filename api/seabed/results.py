"""The results that the functions of seabed models share."""

from typing import TYPE_CHECKING

from ..result import Lazy, Result

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

    from ...algorithms.sediment.overview import MapOverview
    from ...algorithms.sediment.trained import SeabedModel


class TrainResult(Result):
    """model: The trained model. It, or this result, is what mapping takes.
    metrics: A DataFrame with a row for each validation, target and metric.
    points: A GeoDataFrame of each sample as measured, and as predicted while it was held out.
        It is a DataFrame if the samples have no positions.
    importance: A DataFrame: how much each predictor matters, by node purity and by permutation.
    left_out: Like `points`: the rows that could not be used, each with the reason.
    samples_used: The number of samples that the model learnt from.
    summary: The model's score and how it was found, in a few sentences.
    """

    model: "SeabedModel"
    metrics: "pd.DataFrame"
    points: "pd.DataFrame"
    importance: "pd.DataFrame"
    left_out: "pd.DataFrame"
    samples_used: int
    summary: str


class MapResult(Result):
    """summary: The model's score and the share of the map that it holds for, in a few sentences.
    intervals: A DataArray: the lower end, the upper end and the width of each 95% prediction
        interval. Like each map, it is read from its file as needed, and is None if it was skipped.
    probabilities: A DataArray with a band for each class, from 0 to 1.
    confidence: A DataArray: the probability of the mapped class.
    applicability: A DataArray: 1 where the model's scores hold, and 0 where it extrapolates.
    dissimilarity: A DataArray: how unlike the nearest sample a cell's predictors are.
    rock: A DataArray: the probability of rock.
    overview: A small copy of each map, and the area of each class.
    """

    summary: str
    intervals: "Lazy[xr.DataArray | None]" = Lazy()
    probabilities: "Lazy[xr.DataArray | None]" = Lazy()
    confidence: "Lazy[xr.DataArray | None]" = Lazy()
    applicability: "Lazy[xr.DataArray | None]" = Lazy()
    dissimilarity: "Lazy[xr.DataArray | None]" = Lazy()
    rock: "Lazy[xr.DataArray | None]" = Lazy()
    overview: "MapOverview"

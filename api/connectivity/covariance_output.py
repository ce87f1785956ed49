"""The maps, the NetCDF file and the log of `api.covariance`."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import xarray as xr

from ...algorithms.covariance.functions import FORMULAS, function_label
from ...algorithms.covariance.model import CovarianceModel
from ...algorithms.covariance.points import NO_DECAY, UNCORRELATED
from ...algorithms.io.cubes.writer import write_dataset
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ..job import Job
from .anomaly_input import AnomalyInput

# The output, the unit and the long name of each map. No unit means that of the variable.
_MAPS = {
    "length": ("output", "km", "correlation length L, the geometric mean of major and minor"),
    "noise": ("output_noise", "1", "share of the variance that is uncorrelated noise"),
    "deviation": ("output_deviation", "", "standard deviation of the anomalies, with the noise"),
    "major": ("output_major", "km", "correlation length along the major axis"),
    "minor": ("output_minor", "km", "correlation length along the minor axis"),
    "bearing": ("output_bearing", "degree", "bearing of the major axis, clockwise from true north"),
    "misfit": ("output_misfit", "1", "root mean square error of the fitted correlation"),
}
_STATUS = {
    "long_name": "outcome of the fit",
    "flag_values": np.arange(3, dtype=np.int8),
    "flag_meanings": "fitted uncorrelated no_decay",
}
_COVARIANCE = (
    "Near a cell, the covariance with another is deviation^2 (1 - noise) f(z), and its own "
    "variance is deviation^2. z^2 = (a / major)^2 + (b / minor)^2, where a and b are the distances "
    "on the ground along and across the bearing. Without the ellipse, z = distance / length."
)


def write(
    job: Job, source: AnomalyInput, models: Sequence[CovarianceModel], function: str
) -> tuple[xr.DataArray, xr.Dataset]:
    """Gives the lengths by variable, and the content of the NetCDF file."""
    grid, names = source.grid, [model.name for model in models]
    own_units = {cube.name: cube.units for cube in source.cubes}
    described = {"correlation_function": function, "formula": f"f(z) = {FORMULAS[function]}"}
    quantities, maps = [*_MAPS, "status"], [model.maps() for model in models]
    values = np.array(
        [
            [
                grid.scatter(model.cells, own[quantity])
                for model, own in zip(models, maps, strict=True)
            ]
            for quantity in quantities
        ]
    )
    for (output, unit, _), bands in zip(_MAPS.values(), values, strict=False):
        units = [unit or own_units[name] for name in names]
        job.write_cells(output, grid, names, bands, "" if unit == "1" else units)
    placed = source.labelled("length", values, {"quantity": quantities, "variable": names}, "km")
    variables = {}
    for name, quantity in product(names, quantities):
        array = placed.sel(variable=name, quantity=quantity, drop=True).copy(deep=False)
        if quantity == "status":
            array.attrs = _STATUS
            array.encoding.update(dtype="int8", _FillValue=-1)
        else:
            _, unit, long_name = _MAPS[quantity]
            attributes = {"long_name": f"{name}: {long_name}", "units": unit or own_units[name]}
            attributes |= described if unit == "km" else {}
            array.attrs = {key: text for key, text in attributes.items() if text}
        # A slash would make a group in the file.
        variables[f"{name.replace('/', '_')}_{quantity}"] = array
    about = {"covariance": _COVARIANCE, "time_scale": source.time_scale()}
    dataset = xr.Dataset(variables, attrs={"title": "Covariance model", **described, **about})
    if path := job.staged("output_netcdf"):
        write_dataset(path, dataset)
    return placed.sel(quantity="length", drop=True), dataset


def tell(models: Sequence[CovarianceModel], function: str, progress: Progress) -> None:
    for model in models:
        if share := model.share_with(UNCORRELATED):
            message = tr(
                "{name}: {share:.1%} of the sea correlates with its neighbours no more than chance "
                "gives. It has no length, and counts as noise."
            )
            progress.warn(message.format(name=model.name, share=share))
        if share := model.share_with(NO_DECAY):
            message = tr(
                "{name}: in {share:.1%} of the sea, correlation does not fall measurably within "
                "the domain or MAX_RADIUS. It has no length, so the median is too short."
            )
            progress.warn(message.format(name=model.name, share=share))
        best = [row.function for row in model.best_fits()]
        if best and function not in best:
            progress.warn(
                tr(
                    "{name}: the {best} function fits better than the {used} one, which the maps "
                    "hold. Set FUNCTION to use it.",
                    name=model.name,
                    best=function_label(best[0]),
                    used=function_label(function),
                )
            )

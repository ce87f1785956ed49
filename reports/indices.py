"""The reports on regional series and ocean indices."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import MaxNLocator

from ..algorithms.grids.sphere import lon_lat, wrap_longitude
from ..algorithms.indices import bloom
from ..algorithms.indices.cropped_map import CroppedMap
from ..algorithms.indices.inflow import Inflow
from ..algorithms.indices.lattice import length
from ..algorithms.indices.nao import Poles
from ..algorithms.indices.periods import Windows
from ..algorithms.io.cubes import Cube
from ..algorithms.translation import tr
from . import maps
from .citations import BENARD
from .layout import Figure, Report, Section, Table
from .palettes import BLUE_TO_RED, VIRIDIS, Palette, about_zero, stretch

_MOST_VARIABLES = 6
_MOST_REGIONS = 7
_MOST_MARKERS = 60


def means_report(
    title: str, series: pd.DataFrame, means: Mapping[str, tuple[Cube, CroppedMap, np.ndarray]]
) -> Report:
    """`means` has, for each column, its cube and its mean at the cells of a map."""
    figures = [
        _map(
            tr(
                "{name}, averaged over the steps used. Grey is land, or outside the regions.",
                name=cube.long_name,
            ),
            cropped,
            mean,
            cube.units,
        )
        for cube, cropped, mean in list(means.values())[:_MOST_VARIABLES]
    ]
    return _report(title, series, {name: mean[0].units for name, mean in means.items()}, figures)


def stratification_report(
    series: pd.DataFrame, depth: float | str, cropped: CroppedMap, mean: np.ndarray
) -> Report:
    if depth == "bottom":
        caption = tr(
            "Mean potential density at the bottom minus that at the surface. Grey cells are land, "
            "or outside the regions."
        )
    else:
        caption = tr(
            "Mean potential density at {depth:g} m minus that at the surface. Grey cells are "
            "land, shallower, or outside the regions.",
            depth=depth,
        )
    figure = _map(caption, cropped, mean, "kg/m³")
    return _report(tr("Stratification"), series, {series.columns[-1]: "kg/m³"}, [figure])


def nao_report(series: pd.DataFrame, cube: Cube, cropped: CroppedMap, poles: Poles) -> Report:
    figure = _map(
        tr("Mean sea-level pressure, with the high and the low pole outlined."),
        cropped,
        poles.mean_pressure,
        cube.units,
        BLUE_TO_RED,
        outlined=[np.isin(cropped.cells, pole) for pole in (poles.high, poles.low)],
    )
    units = {series.columns[-1]: cube.units}
    return _report(tr("North Atlantic Oscillation"), series, units, [figure])


def gyre_report(
    series: pd.DataFrame,
    threshold_sv: float,
    cropped: CroppedMap,
    stream: np.ndarray,
    inside: np.ndarray,
) -> Report:
    caption = tr(
        "Mean stream function; blue turns anticlockwise. Within the outline, the cyclonic "
        "circulation passes {threshold:g} Sv.",
        threshold=threshold_sv,
    )
    figure = _map(caption, cropped, stream, "Sv", BLUE_TO_RED, about_zero(stream), [inside])
    return _report(tr("Gyre strength"), series, {series.columns[-1]: "Sv"}, [figure])


def inflow_report(series: pd.DataFrame, nutrient: Cube, inflow: Inflow, is_net: bool) -> Report:
    unit = f"{nutrient.units} × m³/s" if nutrient.units else "m³/s"
    figure = Figure(
        tr("Mean flux into the regions per km of their edges. Grey edges are closed by land."),
        partial(_draw_edges, inflow, unit, is_net),
    )
    title = tr("Inflow of {name}", name=nutrient.long_name)
    return _report(title, series, {series.columns[-1]: unit}, [figure])


def bloom_report(blooms: bloom.Blooms, years: Windows, cube: Cube, cropped: CroppedMap) -> Report:
    units = {bloom.START: tr("month"), bloom.PEAK_MONTH: tr("month"), bloom.PEAK_VALUE: cube.units}
    figures = [
        Figure(
            tr("The mean year of {name}.", name=cube.long_name),
            partial(_draw_cycle, blooms.cycle, years, cube.units),
            2.2,
        )
    ]
    if blooms.maps:
        caption = tr("The bloom of each cell, averaged over the years that have one.")
        draw = partial(_draw_bloom_maps, blooms, cropped, cube.units)
        figures.append(Figure(caption, draw, maps.panels_height(cropped.frame, 4, 2)))
    return _report(tr("Bloom timing"), blooms.table, units, figures)


def _report(
    title: str, series: pd.DataFrame, units: Mapping[str, str], figures: Sequence[Figure]
) -> Report:
    """`units` has an entry for each column of values."""
    by_region = _by_region(series)
    shown = dict(list(units.items())[:_MOST_VARIABLES])
    caption = tr("The series. A break in a line is a gap.")
    if len(units) > _MOST_VARIABLES or len(by_region) > _MOST_REGIONS:
        caption += " " + tr("Only the first variables and regions are drawn.")
    lines = Figure(caption, partial(_draw_series, by_region, shown), 0.8 + 1.4 * len(shown))
    numbers = pd.DataFrame(
        {
            tr("Variable"): name,
            **({tr("Region"): region} if region else {}),
            tr("Unit"): unit,
            tr("Mean"): rows[name].mean(),
            tr("Standard deviation"): rows[name].std(),
            tr("Least"): rows[name].min(),
            tr("Greatest"): rows[name].max(),
            tr("Values"): rows[name].count(),
            tr("Gaps"): rows[name].isna().sum(),
        }
        for name, unit in units.items()
        for region, rows in by_region.items()
    )
    sections = [
        Section(tr("Through time"), [lines, Table(tr("Summary of each series."), numbers)]),
        Section(tr("Behind the series"), figures),
    ]
    return Report(title, _summary(series, *next(iter(units.items()))), sections, BENARD)


def _summary(series: pd.DataFrame, name: str, unit: str) -> str:
    values = series[name].dropna()
    if values.empty:
        return tr("{name} has no value at any time.", name=name)
    if series["time"].nunique() == 1:
        mean = f"{values.mean():.4g} {unit}".strip()
        return tr(
            "In {time}, {name} averages {mean}.", time=series["time"][0], name=name, mean=mean
        )
    return tr(
        "From {first} to {last}, {name} averages {mean}, and ranges from {least:.4g} to "
        "{greatest:.4g}.",
        first=series["time"].min(),
        last=series["time"].max(),
        name=name,
        mean=f"{values.mean():.4g}" + (f" ({unit})" if unit else ""),
        least=values.min(),
        greatest=values.max(),
    )


def _by_region(series: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return dict(list(series.groupby("region", sort=False))) if "region" in series else {"": series}


def _in_years(time: pd.Series) -> np.ndarray:
    """Positions on an axis that is good enough to draw any calendar on."""
    if pd.api.types.is_numeric_dtype(time):
        return time.to_numpy()
    parts = time.str.split("[-T:]", expand=True, regex=True).to_numpy(float)[:, :5]
    count = parts.shape[1]
    return (parts - [0, 1, 1, 0, 0][:count]) @ (1 / np.cumprod([1, 12, 31, 24, 60])[:count])


def _draw_series(
    by_region: Mapping[str, pd.DataFrame], units: Mapping[str, str], canvas: Canvas
) -> None:
    panels = canvas.subplots(len(units), sharex=True, squeeze=False)[:, 0]
    regions = list(by_region)[:_MOST_REGIONS]
    for axes, (name, unit) in zip(panels, units.items(), strict=True):
        for region in regions:
            rows = by_region[region]
            marker = "." if len(rows) <= _MOST_MARKERS else ""
            axes.plot(_in_years(rows["time"]), rows[name], marker=marker, linewidth=0.8)
        axes.set_title(name, loc="left")
        axes.set_ylabel(unit)
    time = by_region[regions[0]]["time"]
    if pd.api.types.is_numeric_dtype(time) or np.ptp(_in_years(time)) > 3:
        panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        panels[-1].ticklabel_format(axis="x", useOffset=False)
    else:
        ticks = time.iloc[:: len(time) // 6 + 1]
        panels[-1].set_xticks(_in_years(ticks), ticks.str.replace("T", "\n"))
    _name_regions(canvas, panels[0], regions)


def _name_regions(canvas: Canvas, axes: Axes, regions: Sequence[str]) -> None:
    if any(regions):
        canvas.legend(axes.lines, regions, loc="outside lower center", ncols=min(4, len(regions)))


def _draw_cycle(cycle: np.ndarray, years: Windows, unit: str, canvas: Canvas) -> None:
    axes, first = canvas.subplots(), int(years.first[0, 0])
    axes.plot(cycle[:_MOST_REGIONS].T, marker=".", linewidth=0.8)
    months = tr("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec").split()
    axes.set_xticks(range(12), [months[(first + m - 1) % 12] for m in range(12)])
    axes.set_ylabel(unit)
    _name_regions(canvas, axes, years.regions[:_MOST_REGIONS])


def _draw_bloom_maps(blooms: bloom.Blooms, cropped: CroppedMap, unit: str, canvas: Canvas) -> None:
    labels = {
        bloom.START: (tr("Start"), tr("month"), None),
        bloom.PEAK_MONTH: (tr("Peak"), tr("month"), None),
        bloom.PEAK_VALUE: (tr("Peak value"), unit, None),
        bloom.SHARE: (tr("Years with a bloom"), tr("share"), (0.0, 1.0)),
    }
    for axes, name in zip(maps.panels(canvas, 4, 2), labels, strict=True):
        title, label, limits = labels[name]
        image = cropped.image(blooms.maps[name])
        shown = maps.draw_values(axes, cropped.frame, image, limits=limits)
        canvas.colorbar(shown, ax=axes, label=label, shrink=0.9)
        axes.set_title(title)


def _map(
    caption: str,
    cropped: CroppedMap,
    values: np.ndarray,
    unit: str,
    palette: Palette = VIRIDIS,
    limits: tuple[float, float] | None = None,
    outlined: Sequence[np.ndarray] = (),
) -> Figure:
    def draw(canvas: Canvas) -> None:
        axes = canvas.subplots()
        shown = maps.draw_values(axes, cropped.frame, cropped.image(values), palette, limits)
        canvas.colorbar(shown, ax=axes, label=unit, shrink=0.85, extend="both")
        # Not `maps.draw_lines`, which takes degrees: these are in the map's own CRS.
        for area in filter(None, map(cropped.outline, outlined)):
            rings = [np.array(ring.coords) for ring in area.boundary.geoms]
            axes.add_collection(LineCollection(rings, color="black", linewidth=1), autolim=False)

    return Figure(caption, draw, maps.panels_height(cropped.frame))


def _draw_edges(inflow: Inflow, unit: str, is_net: bool, canvas: Canvas) -> None:
    axes, edge = canvas.subplots(), inflow.edge
    lon, lat = lon_lat(edge.centre_km[:, None] + edge.side_km[:, None] * [[-0.5], [0.5]])
    lon = wrap_longitude(lon, lon[0, 0])
    per_km = inflow.by_face / length(edge.side_km)
    faces = LineCollection(
        list(np.stack([lon, lat], axis=-1)),
        array=per_km,
        cmap=maps.colormap(BLUE_TO_RED if is_net else VIRIDIS),
        clim=about_zero(per_km) if is_net else stretch(per_km),
        linewidth=3,
        capstyle="round",
    )
    axes.add_collection(faces)
    axes.autoscale()
    axes.set_aspect(1 / np.cos(np.radians(min(np.abs(lat).mean(), 70))))
    axes.set(xlabel=tr("Longitude (°E)"), ylabel=tr("Latitude (°N)"))
    canvas.colorbar(faces, ax=axes, label=tr("{unit} per km", unit=unit), shrink=0.85)

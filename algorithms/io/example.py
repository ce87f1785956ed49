"""Writes the example sea as the files that a user would have."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import shapely

from ..example import models, ocean
from ..example.geography import WATER_MASSES, make_geography
from ..example.seabed import make_seabed
from ..grids.outlines import outlines
from ..legend import MapClass, distinct_colour
from ..memory import require_memory
from ..progress import SILENT, Progress
from ..sediment.samples import PARTS
from ..translation import tr
from .cubes.writer import CubeWriter
from .rasters import write_raster

REGION_CLASSES = [MapClass(i + 1, name, distinct_colour(i)) for i, name in enumerate(WATER_MASSES)]
_BYTES_PER_SQUARED_SIZE = 20_000


def write_example(
    folder: Path, size: int = 100, seed: int = 0, progress: Progress = SILENT
) -> None:
    """Fill `folder`. `size` is the number of ocean cells from west to east."""
    require_memory(_BYTES_PER_SQUARED_SIZE * size**2, tr("The example sea"), tr("Lower SIZE."))
    for_land, for_ocean, for_models, for_bed = np.random.default_rng(seed).spawn(4)
    geography = make_geography(size, for_land)
    land = outlines(geography.fine, geography.elevation_m >= 0)
    _write_geojson(folder / "land.geojson", list(land.values()), [{"name": "Land"}])
    regions = {"region": geography.regions}
    write_raster(folder / "true_regions.tif", geography.frame, regions, classes=REGION_CLASSES)

    seabed = make_seabed(geography, for_bed)
    write_raster(
        folder / "bathymetry.tif", geography.fine, {"bathymetry": seabed.bathymetry_m}, "m"
    )
    write_raster(folder / "bed_stress.tif", geography.fine, {"bed_stress": seabed.stress_pa}, "Pa")
    fractions = dict(zip(PARTS, seabed.percent, strict=True))
    write_raster(folder / "true_sediment.tif", geography.fine, fractions, "%")
    points = shapely.points(seabed.samples[["longitude", "latitude"]].to_numpy())
    _write_geojson(folder / "samples.geojson", list(points), seabed.samples.to_dict("records"))

    models.model_series(for_models).to_csv(folder / "models.csv", index=False)
    models.true_links().to_csv(folder / "true_links.csv", index=False)
    ocean.true_lengths().to_csv(folder / "true_lengths.csv", index=False)
    currents = pd.DataFrame(ocean.CURRENTS, columns=["source", "target", "lag"])
    currents.to_csv(folder / "true_currents.csv", index=False)

    parts = iter(progress.split(*(1 for group in ocean.GROUPS for _ in group.variables)))
    with CubeWriter(folder / "ocean.nc", geography.grid, "A synthetic shelf sea") as writer:
        for variable, matrix in ocean.daily_fields(geography, for_ocean):
            attributes = {"long_name": variable.long_name, "units": variable.units}
            writer.write(matrix, attributes, next(parts))


def _write_geojson(path: Path, shapes: list[shapely.Geometry], properties: list[dict]) -> None:
    features = [
        {"type": "Feature", "geometry": shape.__geo_interface__, "properties": values}
        for shape, values in zip(shapes, properties, strict=True)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8")

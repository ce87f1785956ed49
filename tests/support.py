"""What tests need to give QGIS its inputs, and to read its results."""

import json
import resource
import subprocess
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
from qgis.core import (
    NULL,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsProcessingFeedback,
    QgsProject,
    QgsRasterLayer,
    QgsVectorLayer,
)

from shelfsea.algorithms.progress import SILENT
from shelfsea.ui.recipe import Recipe

ROOT = Path(__file__).resolve().parents[1]
TOOLS_RUN = ROOT / "tools" / "run"
TEMPORARY = "TEMPORARY_OUTPUT"
GRAIN_FIELDS = {"MUD": "mud", "SAND": "sand", "GRAVEL": "gravel"}


def as_parameters(value):
    """Paths as the strings that Processing takes."""
    if isinstance(value, dict):
        return {name: as_parameters(entry) for name, entry in value.items()}
    if isinstance(value, list):
        return [as_parameters(entry) for entry in value]
    return str(value) if isinstance(value, Path) else value


def qgis_process(algorithm, succeeds=True, **parameters):
    """Run the real command. Gives its results, or with `succeeds=False` all that it printed."""
    arguments = [
        f"{name}={entry}"
        for name, value in parameters.items()
        for entry in (value if isinstance(value, list) else [value])
    ]
    command = [TOOLS_RUN, "qgis_process", "--json", "run", f"shelfsea:{algorithm}", "--"]
    done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return json.loads(done.stdout)["results"] if succeeds else done.stdout + done.stderr


def table_of(layer):
    """The attributes of a layer, or of the file at a path, as a DataFrame."""
    if str(layer).endswith(".csv"):
        return pd.read_csv(layer)
    if not isinstance(layer, QgsVectorLayer):
        layer = QgsVectorLayer(str(layer))
    rows = [[None if v == NULL else v for v in f.attributes()] for f in layer.getFeatures()]
    return pd.DataFrame(rows, columns=layer.fields().names())


def bands_of(path):
    """The bands of a raster by their names."""
    with rasterio.open(path) as dataset:
        return dict(zip(dataset.descriptions, dataset.read(), strict=True))


def shown_by(layer):
    """The first band of a float32 raster layer as QGIS reads it, which may not be the file's."""
    block = layer.dataProvider().block(1, layer.extent(), layer.width(), layer.height())
    return np.frombuffer(bytes(block.data()), np.float32).reshape(layer.height(), layer.width())


def contents(folder):
    """The bytes of each file under a folder, and None for each folder, by relative path."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() if path.is_file() else None
        for path in folder.rglob("*")
    }


def click(explorer, path, lon, lat):
    """The caption with which an explorer answers a click on a raster."""
    layer = QgsRasterLayer(str(path))
    return explorer.question(layer, Recipe.of(layer), QgsPointXY(lon, lat))(SILENT).caption


class CancelAt(QgsProcessingFeedback):
    """Presses Cancel when the progress bar reaches a percentage."""

    def __init__(self, percent):
        super().__init__()
        self.progressChanged.connect(lambda done: done >= percent and self.cancel())


def geojson(path, *shapes, properties=()):
    """A file of Shapely geometries. None is a feature without one."""
    features = [
        {
            "type": "Feature",
            "properties": values or {},
            "geometry": shape and shape.__geo_interface__,
        }
        for shape, values in zip_longest(shapes, properties)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    return path


def polygon_layer(wkt, crs="EPSG:4326"):
    """A memory layer in `crs` of one polygon, which is given in longitude and latitude."""
    layer, geometry = (
        QgsVectorLayer(f"Polygon?crs={crs}", "area", "memory"),
        QgsGeometry.fromWkt(wkt),
    )
    lon_lat = QgsCoordinateReferenceSystem("EPSG:4326")
    geometry.transform(QgsCoordinateTransform(lon_lat, layer.crs(), QgsProject.instance()))
    feature = QgsFeature()
    feature.setGeometry(geometry)
    layer.dataProvider().addFeatures([feature])
    return layer


@contextmanager
def files_no_larger_than(size):
    """A write fails as on a full disk, for root too."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)

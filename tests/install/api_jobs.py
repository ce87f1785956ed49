"""The four main jobs with their reports, where there is no QGIS. They fill the working folder."""

import importlib.util
from pathlib import Path

import numpy as np

from shelfsea import api

assert importlib.util.find_spec("qgis") is None
assert "site-packages" in api.__file__

api.example_data(size=40, output=".")
lengths = api.length_scales("ocean.nc", variables="nitrate", output_report="lengths.html")
assert np.isfinite(lengths.lengths).mean() > 0.5
api.regions(
    "ocean.nc", output="clusters.tif", output_regions="regions.gpkg", output_report="r.html"
)
series = {"fields": ["mixing", "nutrient", "bloom"], "time_field": "time", "group_field": "group"}
links = api.causal_discovery("models.csv", **series, output_report="links.html").links
api.causal_compare(links, output_report="comparison.html")
predictors = ["bathymetry.tif", "bed_stress.tif"]
grains = {"mud": "mud", "sand": "sand", "gravel": "gravel"}
outputs = {"output": "model.npz", "output_report": "model.html"}
api.sediment_train("samples.geojson", **grains, predictors=predictors, trees=30, **outputs)
api.sediment_predict(model="model.npz", predictors=predictors, output="fractions.tif")
assert len(list(Path().glob("*.html"))) == 5
assert Path("fractions.tif").is_file()

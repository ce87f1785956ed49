"""The main jobs on the example sea, which the demo and the set-up trial both run."""

from pathlib import Path
from typing import Any

ExampleJob = tuple[str, dict[str, Any], dict[str, str]]
"""An algorithm with its inputs, and the file names of its outputs."""


def example_jobs(folder: Path) -> list[ExampleJob]:
    data = folder / "data"
    ocean = {"INPUT": str(data / "ocean.nc")}
    predictors = {"PREDICTORS": [str(data / "bathymetry.tif"), str(data / "bed_stress.tif")]}
    series = {
        "INPUT": str(data / "models.csv"),
        "FIELDS": ["nao", "gyre", "mixing", "inflow", "nutrient", "bloom"],
        "TIME_FIELD": ["time"],
        "GROUP_FIELD": ["group"],
    }
    samples = {
        "INPUT": str(data / "samples.geojson"),
        "MUD": "mud",
        "SAND": "sand",
        "GRAVEL": "gravel",
    }
    return [
        ("exampledata", {}, {"OUTPUT": "data"}),
        (
            "lengthscales",
            ocean,
            {
                "OUTPUT": "lengths.tif",
                "OUTPUT_TABLE": "lengths.csv",
                "OUTPUT_REPORT": "lengths.html",
            },
        ),
        (
            "regions",
            ocean,
            {
                "OUTPUT": "clusters.tif",
                "OUTPUT_BOUNDARIES": "boundaries.tif",
                "OUTPUT_REGIONS": "regions.gpkg",
                "OUTPUT_REPORT": "regions.html",
            },
        ),
        ("causaldiscovery", series, {"OUTPUT": "links.csv", "OUTPUT_REPORT": "links.html"}),
        (
            "causalcompare",
            {"INPUT": [str(folder / "links.csv")]},
            {"OUTPUT": "dissimilarity.csv", "OUTPUT_REPORT": "dissimilarity.html"},
        ),
        (
            "sedimenttrain",
            {**samples, **predictors, "TREES": 300},
            {
                "OUTPUT": "sediment.npz",
                "OUTPUT_METRICS": "metrics.csv",
                "OUTPUT_REPORT": "sediment.html",
            },
        ),
        (
            "sedimentpredict",
            {"MODEL": str(folder / "sediment.npz"), **predictors},
            {
                "OUTPUT": "fractions.tif",
                "OUTPUT_INTERVALS": "intervals.tif",
                "OUTPUT_EUNIS": "eunis.tif",
                "OUTPUT_FOLK": "folk.tif",
            },
        ),
    ]

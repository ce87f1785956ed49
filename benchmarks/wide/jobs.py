"""What is run. `{data}` is the folder of inputs, which also holds each job's outputs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from operator import mul
from pathlib import Path
from typing import Any

from ..seabeds import PREDICTORS
from .inputs import cells_across, open_water


@dataclass(frozen=True)
class Job:
    """A parameter may be a function of the scale. `after` names the job whose output it reads."""

    name: str
    parameters: Mapping[str, Any]
    after: str = ""

    @property
    def algorithm(self) -> str:
        return "shelfsea:" + self.name.partition("-")[0]

    def parameters_in(self, data: Path, scale: int) -> dict[str, Any]:
        def filled(value: Any) -> Any:
            if isinstance(value, list):
                return [filled(entry) for entry in value]
            if callable(value):
                return value(scale)
            return value.format(data=data) if isinstance(value, str) else value

        return {name: filled(value) for name, value in self.parameters.items()}


_DAILY = {"INPUT": ["{data}/daily.nc"]}
_PACKED = {"INPUT": ["{data}/packed"]}
_CLOUDY = {"INPUT": ["{data}/cloudy.nc"]}
_MODEL = {"INPUT": ["{data}/model"]}
_SERIES = {"INPUT": "{data}/series.csv", "FIELDS": [f"x{number}" for number in range(1, 8)]}
_BATHYMETRY = {"INPUT": "{data}/bathymetry.tif"}
_RASTERS = {"PREDICTORS": [f"{{data}}/{name}.tif" for name in PREDICTORS]}
_SAMPLES = {"INPUT": "{data}/samples.csv", "MUD": "mud", "SAND": "sand", "GRAVEL": "gravel"}
_TRAINED = {"MODEL": "{data}/sedimenttrain/OUTPUT.npz"}
_PLACED = {**_RASTERS, "XY_FIELDS": ["x", "y"], "SAMPLE_CRS": "EPSG:32631"}
_SURVEY = _SAMPLES | _PLACED

JOBS = {
    job.name: job
    for job in (
        Job("anomalies", _DAILY),
        Job("lengthscales", _DAILY),
        Job("lengthscales-packed", _PACKED),
        Job("lengthscales-cloudy", _CLOUDY),
        Job("correlationmap", {**_DAILY, "POINT": open_water}),
        Job("correlationmap-lagged", {**_DAILY, "POINT": open_water, "MAX_LAG": 10}),
        Job("covariance", _DAILY),
        Job("covariance-cloudy", _CLOUDY),
        Job("stations", _DAILY),
        Job("stations-cloudy", _CLOUDY),
        Job("networklengthscales", _DAILY),
        Job("regions", _DAILY),
        Job("regions-cloudy", _CLOUDY),
        Job("variablegroups", _DAILY),
        Job("regionseries", _DAILY),
        Job("regionseries-packed", _PACKED),
        Job("joinseries", {"INPUT": ["{data}/series.csv", "{data}/other_series.csv"]}),
        Job("bloomtiming", {**_MODEL, "VARIABLE": "chl"}),
        Job("seasonalindex", {**_MODEL, "VARIABLE": "no3", "DEPTH_MIN": 0, "DEPTH_MAX": 500}),
        Job("stratification", _MODEL),
        Job("naoindex", _MODEL),
        Job("gyreindex", _MODEL),
        Job("nutrientinflow", {**_MODEL, "REGIONS": "{data}/box.csv"}),
        Job("causaldiscovery", _SERIES),
        Job("causaldiscovery-bootstrap", {**_SERIES, "BOOTSTRAP": 100}),
        Job("causalcompare", {"INPUT": ["{data}/causaldiscovery/OUTPUT.gpkg"]}, "causaldiscovery"),
        Job("causalmap", {**_MODEL, "TARGET": "chl", "VARIABLES": "mlotst,no3", "TAU_MAX": 2}),
        Job("causalskill", {"STEPS": partial(mul, 500)}),
        Job("terrain", _BATHYMETRY),
        Job("coastdistance", _BATHYMETRY),
        Job("selectpredictors", _SURVEY),
        Job("sedimenttrain", _SURVEY),
        Job(
            "sedimentpredict",
            {**_RASTERS, **_TRAINED},
            "sedimenttrain",
        ),
        Job("propertytrain", {"INPUT": _SAMPLES["INPUT"], "TARGET": "mud", **_PLACED}),
        Job(
            "propertypredict",
            {**_RASTERS, "MODEL": "{data}/propertytrain/OUTPUT.npz"},
            "propertytrain",
        ),
        Job("sedimentclassify", {"INPUT": "{data}/sedimentpredict/OUTPUT.tif"}, "sedimentpredict"),
        Job("classifysamples", _SAMPLES),
        Job("grainsize", {"INPUT": "{data}/laser.csv"}),
        Job(
            "comparemaps",
            {
                "INPUT": "{data}/sedimentclassify/OUTPUT.tif",
                "REFERENCE": "{data}/sedimentpredict/OUTPUT_EUNIS.tif",
            },
            "sedimentclassify",
        ),
        Job(
            "habitatpolygons",
            {"INPUT": "{data}/sedimentclassify/OUTPUT.tif", "MIN_AREA": 1e6, "SIMPLIFY": 1000},
            "sedimentclassify",
        ),
        Job(
            "printlayout",
            {"INPUT": "{data}/sedimentpredict/OUTPUT_EUNIS.tif", **_TRAINED},
            "sedimentpredict",
        ),
        Job("nextsamples", {**_RASTERS, **_TRAINED}, "sedimenttrain"),
        Job("exampledata", {"SIZE": cells_across}),
    )
}

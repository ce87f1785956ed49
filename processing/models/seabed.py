"""From bathymetry and grab samples to a sediment map."""

from qgis.core import Qgis

from ...algorithms.translation import tr
from .model import Model, Source, renamed

_ABOVE_TIDAL_FLATS_M = 3.0
_SAMPLES = ("INPUT", "MUD", "SAND", "GRAVEL")
_RARE = ("XY_FIELDS", "SAMPLE_CRS", "SEED")


class SedimentMap(Model):
    key = "sedimentmap"
    title = tr("Sediment map from samples and bathymetry")
    manual = (
        tr("Maps mud, sand, gravel and the EUNIS and Folk classes, and validates the map."),
        tr(
            "Terrain measures are taken from the bathymetry. With depth and any other predictors, "
            "such as bed stress, they train two random forests, which are then applied to every "
            "sea cell. Read the spatial score in the training report before using the map."
        ),
    )

    def build(self) -> None:
        samples = self.ask("sedimenttrain", *_SAMPLES)
        bathymetry = self.ask_for(renamed("terrain", "INPUT", "BATHYMETRY", tr("Bathymetry")))
        relief = {"INPUT": bathymetry} | self.ask("coastdistance", "POSITIVE", "Z_FACTOR")
        shore = renamed("terrain", "SEA_LEVEL", "SEA_LEVEL", tr("Land lies above (m)"))
        shore.setDefaultValue(_ABOVE_TIDAL_FLATS_M)
        shore.setFlags(shore.flags() ^ Qgis.ProcessingParameterFlag.Advanced)
        relief["SEA_LEVEL"] = self.ask_for(shore)
        others = renamed("sedimenttrain", "PREDICTORS", "PREDICTORS", tr("Other predictors"))
        terrain = self.step("terrain", relief | {"MASK_LAND": True})
        rasters = [bathymetry, terrain["OUTPUT"], self.ask_for(others)]
        samples |= self.ask("sedimenttrain", "CATEGORICAL", *_RARE)
        predictors = {"PREDICTORS": self.choose_predictors(samples, relief, rasters)}
        trained = self.step(
            "sedimenttrain",
            samples | predictors | self.ask("sedimenttrain", "TREES"),
            {"OUTPUT_METRICS": "OUTPUT_METRICS", "OUTPUT_REPORT": "OUTPUT_TRAINING_REPORT"},
        )
        maps = ("_EUNIS", "_FOLK", "", "_INTERVALS", "_CONFIDENCE", "_APPLICABILITY", "_REPORT")
        self.step(
            "sedimentpredict",
            predictors | {"MODEL": trained["OUTPUT"]},
            {f"OUTPUT{name}": f"OUTPUT{name}" for name in maps},
        )

    def choose_predictors(
        self, samples: dict[str, Source], relief: dict[str, Source], rasters: list[Source]
    ) -> list[Source]:
        return rasters


class SedimentStudy(SedimentMap):
    key = "sedimentstudy"
    title = tr("Sediment study with predictor selection")
    manual = (
        tr("Every step of Stephens and Diesing (2015), from bathymetry to a validated map."),
        tr(
            "To the terrain measures it adds the distance to the coast, if the bathymetry shows "
            "one or a coastline is given. Boruta then keeps the predictors that do better than "
            "chance, and the forests are trained and applied on those. "
            "Selection takes longer than all the rest, and has seen the samples that "
            "validation holds out, so the scores can be slightly high."
        ),
    )

    def choose_predictors(
        self, samples: dict[str, Source], relief: dict[str, Source], rasters: list[Source]
    ) -> list[Source]:
        coastline = self.ask("coastdistance", "COASTLINE")
        coast = self.step("coastdistance", relief | coastline | {"REQUIRE_COAST": False})
        selected = self.step(
            "selectpredictors",
            samples | {"PREDICTORS": [*rasters, coast["OUTPUT"]]},
            {"OUTPUT_REPORT": "OUTPUT_SELECTION_REPORT"},
        )
        return [selected["OUTPUT_STACK"]]

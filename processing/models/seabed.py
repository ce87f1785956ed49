"""From bathymetry and grab samples to a map of sediment, or of another property."""

from qgis.core import Qgis

from ...algorithms.translation import tr
from .model import Model, Source, renamed

_ABOVE_TIDAL_FLATS_M = 3.0
_RARE = ("XY_FIELDS", "SAMPLE_CRS", "SEED")


class SedimentMap(Model):
    key = "sedimentmap"
    title = tr("Sediment map from samples and bathymetry")
    manual = (
        tr("Maps mud, sand, gravel and the EUNIS and Folk classes, and validates the map."),
        tr(
            "Terrain measures are taken from the bathymetry. With depth and any other predictors, "
            "such as bed stress, they train a model, which is then applied to every sea cell. "
            "Read the score at the top of the report before using the map."
        ),
    )
    train, predict = "sedimenttrain", "sedimentpredict"
    target_fields: tuple[str, ...] = ("MUD", "SAND", "GRAVEL")
    maps: tuple[str, ...] = ("OUTPUT_EUNIS", "OUTPUT_FOLK", "OUTPUT")

    def build(self) -> None:
        samples = self.ask(self.train, "INPUT", *self.target_fields)
        bathymetry = self.ask_for(renamed("terrain", "INPUT", "BATHYMETRY", tr("Bathymetry")))
        relief = {"INPUT": bathymetry} | self.ask("coastdistance", "POSITIVE", "Z_FACTOR")
        shore = renamed("terrain", "SEA_LEVEL", "SEA_LEVEL", tr("Land lies above (m)"))
        shore.setDefaultValue(_ABOVE_TIDAL_FLATS_M)
        shore.setFlags(shore.flags() ^ Qgis.ProcessingParameterFlag.Advanced)
        relief["SEA_LEVEL"] = self.ask_for(shore)
        others = renamed(self.train, "PREDICTORS", "PREDICTORS", tr("Other predictors"))
        terrain = self.step("terrain", relief | {"MASK_LAND": True})
        rasters = [bathymetry, terrain["OUTPUT"], self.ask_for(others)]
        samples |= self.ask(self.train, "CATEGORICAL", *_RARE)
        predictors = {"PREDICTORS": self.choose_predictors(samples, relief, rasters)}
        trained = self.step(
            self.train,
            samples | predictors | self.ask(self.train, "TREES"),
            {"OUTPUT_METRICS": "OUTPUT_METRICS", "OUTPUT_REPORT": "OUTPUT_TRAINING_REPORT"},
        )
        doubts = "OUTPUT_INTERVALS", "OUTPUT_CONFIDENCE", "OUTPUT_APPLICABILITY"
        self.step(
            self.predict,
            predictors | {"MODEL": trained["OUTPUT"]},
            {name: name for name in (*self.maps, *doubts, "OUTPUT_REPORT")},
        )

    def choose_predictors(
        self, samples: dict[str, Source], relief: dict[str, Source], rasters: list[Source]
    ) -> list[Source]:
        return rasters


class PropertyMap(SedimentMap):
    key = "propertymap"
    title = tr("Map of a seabed property from samples and bathymetry")
    manual = (
        tr("Maps one number or class, such as carbon or hard ground, and validates the map."),
        SedimentMap.manual[1],
    )
    train, predict = "propertytrain", "propertypredict"
    target_fields = ("TARGET",)
    maps = ("OUTPUT",)


class SedimentStudy(SedimentMap):
    key = "sedimentstudy"
    title = tr("Sediment study with predictor selection")
    manual = (
        tr("Every step of Stephens and Diesing (2015), from bathymetry to a validated map."),
        tr(
            "To the terrain measures it adds the distance to the coast, if the bathymetry shows "
            "one or a coastline is given. Boruta then keeps the predictors that do better than "
            "chance, and the model is trained and applied on those. "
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

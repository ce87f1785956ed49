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
        tr(
            "Habitat polygons of a map of classes, a printed map and the next samples are made "
            "only if you give their outputs a name."
        ),
    )
    train, predict = "sedimenttrain", "sedimentpredict"
    target_fields: tuple[str, ...] = ("MUD", "SAND", "GRAVEL")
    maps: tuple[str, ...] = ("OUTPUT_EUNIS", "OUTPUT_FOLK", "OUTPUT")

    def build(self) -> None:
        samples = self.ask_for_samples()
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
        model = {"MODEL": trained["OUTPUT"]}
        mapped = self.step(
            self.predict,
            predictors | model,
            {name: name for name in (*self.maps, *doubts, "OUTPUT_REPORT")},
        )
        main = {"INPUT": mapped[self.maps[0]], "CONFIDENCE": mapped["OUTPUT_CONFIDENCE"]}
        shapes = self.ask_rarely("habitatpolygons", "MIN_AREA", "SIMPLIFY")
        self.step_on_request("habitatpolygons", main | shapes, "OUTPUT_POLYGONS")
        sheet = {"INTERVALS": mapped["OUTPUT_INTERVALS"]} | self.ask_rarely("printlayout", "TITLE")
        self.step_on_request("printlayout", main | model | sheet, "OUTPUT_LAYOUT")
        count = self.ask_rarely("nextsamples", "COUNT")
        self.step_on_request("nextsamples", predictors | model | count, "OUTPUT_NEXT_SAMPLES")

    def ask_for_samples(self) -> dict[str, Source]:
        return self.ask(self.train, "INPUT", *self.target_fields)

    def choose_predictors(
        self, samples: dict[str, Source], relief: dict[str, Source], rasters: list[Source]
    ) -> list[Source]:
        return rasters


class SieveMap(SedimentMap):
    key = "sievemap"
    title = tr("Sediment map from a grain-size table and bathymetry")
    manual = (
        tr("Turns a sieve or laser-sizer table with positions into a validated sediment map."),
        *SedimentMap.manual[1:],
    )

    def ask_for_samples(self) -> dict[str, Source]:
        table = self.ask("grainsize", "INPUT", "FIELDS", "UNIT", "GROUP_FIELD", "BOUND", "VALUES")
        sized = self.step("grainsize", table, {"OUTPUT": "OUTPUT_SAMPLES"})
        fields = {name: Source.fromStaticValue(name.lower()) for name in self.target_fields}
        return {"INPUT": sized["OUTPUT"], **fields}


class PropertyMap(SedimentMap):
    key = "propertymap"
    title = tr("Map of a seabed property from samples and bathymetry")
    manual = (
        tr("Maps one number or class, such as carbon or hard ground, and validates the map."),
        *SedimentMap.manual[1:],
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
        SedimentMap.manual[2],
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

"""The study of Bénard et al., in two models, since a model cannot loop over folders."""

from ...algorithms.translation import tr
from .model import Model, renamed

_MAXIMUM = 1


class CausalIndices(Model):
    key = "causalindices"
    title = tr("Causal graph of an ocean model")
    manual = (
        tr("From a model's monthly files to the yearly series and graph of Bénard et al. (2025)."),
        tr(
            "The series are the bloom's peak, the winter mixed layer, the nutrient stock of the "
            "top 100 m, and over the bloom the stratification, the NAO, the gyre and the "
            "nutrient's inflow. Those four are freed of the mean seasonal cycle. "
            "The files must hold production, mixed-layer depth, the nutrient, "
            "sea-level pressure, the flow, and density or temperature and salinity. Variables "
            "are recognised by their CMIP names."
        ),
        tr(
            'Run it as a batch with a row for each model, and give the links tables to "Compare '
            'causal graphs".'
        ),
    )

    def build(self) -> None:
        basin = self.ask("nutrientinflow", "INPUT", "GROUP")
        local = basin | self.ask("nutrientinflow", "REGIONS")
        nutrient = renamed("nutrientinflow", "NUTRIENT", "NUTRIENT", tr("Nutrient"))
        nutrient.setDefaultValue("no3")
        mixed_layer = renamed("nutrientinflow", "MIXED_LAYER", "MIXED_LAYER", tr("Mixed layer"))
        mixed_layer.setDefaultValue("mlotst")
        nutrient_name, mixed_layer_name = self.ask_for(nutrient), self.ask_for(mixed_layer)

        bloom = self.step("bloomtiming", local)["OUTPUT"]
        in_bloom = {"BLOOM": bloom, "REMOVE_SEASONS": True}
        winter = local | {"STATISTIC": _MAXIMUM, "SEASON_START": 11, "SEASON_END": 4}
        stock = winter | {"SEASON_START": 12, "SEASON_END": 5, "DEPTH_MAX": 100}
        inflow = {"NUTRIENT": nutrient_name, "MIXED_LAYER": mixed_layer_name}
        steps = [
            self.step(
                "seasonalindex",
                winter | {"VARIABLE": mixed_layer_name, "NAME": "mixing"},
                key="mixing",
            ),
            self.step(
                "seasonalindex",
                stock | {"VARIABLE": nutrient_name, "NAME": "nutrient"},
                key="nutrient",
            ),
            self.step("stratification", local | in_bloom),
            self.step("naoindex", basin | self.ask("naoindex", "BOX") | in_bloom),
            self.step("gyreindex", basin | in_bloom),
            self.step("nutrientinflow", local | inflow | in_bloom),
        ]
        tables = [bloom, *(step["OUTPUT"] for step in steps)]
        series = self.step("joinseries", {"INPUT": tables}, {"OUTPUT": "OUTPUT_SERIES"})
        self.step(
            "causaldiscovery",
            self.ask("causaldiscovery", "TAU_MAX", "ALPHA", "BOOTSTRAP")
            | {
                "INPUT": series["OUTPUT"],
                "FIELDS": "nao;gyre;mixing;stratification;inflow;nutrient;bloom_peak_value",
                "RUN": nutrient_name,
            },
            {
                "OUTPUT": "OUTPUT",
                "OUTPUT_EFFECTS": "OUTPUT_EFFECTS",
                "OUTPUT_REPORT": "OUTPUT_REPORT",
            },
        )


class CausalStudy(Model):
    key = "causalstudy"
    title = tr("Causal comparison of models")
    manual = (
        tr("From a table of several models' series to their causal graphs and how they differ."),
        tr(
            "The table has a row per model and time step, and a column per variable. Each group "
            "gets a graph by PCMCI+, and the graphs are compared as in Bénard et al. (2025). A "
            "bootstrap shows whether two models differ by more than chance."
        ),
    )

    def build(self) -> None:
        names = ("INPUT", "FIELDS", "TIME_FIELD", "GROUP_FIELD", "TAU_MAX", "ALPHA", "ANOMALY")
        links = self.step(
            "causaldiscovery",
            self.ask("causaldiscovery", *names, "BOOTSTRAP", "MEMBER_FIELD"),
            {
                "OUTPUT": "OUTPUT_LINKS",
                "OUTPUT_EFFECTS": "OUTPUT_EFFECTS",
                "OUTPUT_REPORT": "OUTPUT_GRAPHS_REPORT",
            },
        )
        self.step(
            "causalcompare",
            {"INPUT": links["OUTPUT"]} | self.ask("causalcompare", "REFERENCE"),
            {
                "OUTPUT": "OUTPUT",
                "OUTPUT_RANKING": "OUTPUT_RANKING",
                "OUTPUT_REPORT": "OUTPUT_REPORT",
            },
        )

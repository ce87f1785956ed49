"""Models that start from the connectivity of a cube."""

from ...algorithms.translation import tr
from .model import Model, parameter_of

_AS_COLUMNS = 1


class ConnectivityStudy(Model):
    key = "connectivitystudy"
    title = tr("Connectivity study")
    manual = (
        tr("Every analysis of Higgs et al. (2024) in one run, from gridded series to regions."),
        tr(
            "It finds the correlation length-scales, the length-scales of the network and the "
            "connected regions, and fits a covariance model. With three variables or more, it also "
            "groups the variables, and with a number of stations it chooses their places. Run "
            "the algorithms one by one for their other settings and outputs."
        ),
    )

    def build(self) -> None:
        names = ("INPUT", "LAYERS", "VARIABLES", "DEPTH", "START", "END", "MASK", "ANOMALY")
        cube = self.ask("regions", *names)
        network = cube | self.ask("regions", "COARSEN", "DENSITY")
        self.step(
            "lengthscales",
            cube,
            {
                "OUTPUT": "OUTPUT_LENGTHS",
                "OUTPUT_TABLE": "OUTPUT_TABLE",
                "OUTPUT_REPORT": "OUTPUT_LENGTHS_REPORT",
            },
        )
        self.step(
            "networklengthscales",
            network,
            {"OUTPUT": "OUTPUT_PATTERN", "OUTPUT_REPORT": "OUTPUT_NETWORK_REPORT"},
        )
        regions = self.step(
            "regions",
            network | self.ask("regions", "CLUSTERS"),
            {
                "OUTPUT_REGIONS": "OUTPUT",
                "OUTPUT_BOUNDARIES": "OUTPUT_BOUNDARIES",
                "OUTPUT_REPORT": "OUTPUT_REGIONS_REPORT",
            },
        )
        self.step(
            "covariance",
            cube | self.ask("covariance", "FUNCTION"),
            {
                "OUTPUT": "OUTPUT_COVARIANCE",
                "OUTPUT_NETCDF": "OUTPUT_NETCDF",
                "OUTPUT_REPORT": "OUTPUT_COVARIANCE_REPORT",
            },
        )
        # Not by default: stations need a longer record than the rest, and all variables in memory.
        count = parameter_of("stations", "COUNT")
        count.setDefaultValue(0)
        count.setHelp(tr("With 0, no stations are chosen."))
        self.step(
            "stations",
            cube | {"COUNT": self.ask_for(count)},
            {"OUTPUT": "OUTPUT_STATIONS", "OUTPUT_REPORT": "OUTPUT_STATIONS_REPORT"},
            after=self.condition("wanted", "@COUNT > 0", regions),
        )
        several = self.condition("several", f"{regions.variable('VARIABLES_USED')} >= 3", regions)
        self.step(
            "variablegroups",
            cube,
            {"OUTPUT_GROUPS": "OUTPUT_GROUPS", "OUTPUT_REPORT": "OUTPUT_GROUPS_REPORT"},
            after=several,
        )


class RegionCausality(Model):
    key = "regioncausality"
    title = tr("Causal links between regions")
    manual = (
        tr("Finds the connected regions of a variable, and draws which of them drives which."),
        tr(
            "The variable is averaged over each region, robust or not, and causal discovery is run "
            "on those series. An arrow shows that a region's anomalies help to predict another's, "
            "beyond what all the other regions tell. Weather that passes over both can do that "
            "as well as a current can."
        ),
    )

    def build(self) -> None:
        cube = self.ask("regions", "INPUT", "LAYERS")
        cube["VARIABLES"] = self.ask("seasonalindex", "VARIABLE")["VARIABLE"]
        cube |= self.ask("regions", "DEPTH", "START", "END", "MASK")
        regions = self.step(
            "regions", cube | self.ask("regions", "CLUSTERS"), {"OUTPUT_REGIONS": "OUTPUT_REGIONS"}
        )
        named = {"REGIONS": regions["OUTPUT_REGIONS"], "REGION_FIELD": "region"}
        series = self.step(
            "regionseries",
            cube | named | self.ask("regionseries", "STEP") | {"LAYOUT": _AS_COLUMNS},
            {"OUTPUT": "OUTPUT_SERIES"},
        )
        self.step(
            "causaldiscovery",
            named
            | self.ask("causaldiscovery", "TAU_MAX", "ALPHA", "ANOMALY")
            | {"INPUT": series["OUTPUT"], "FIELDS": series.fields()},
            {"OUTPUT_ARROWS": "OUTPUT", "OUTPUT": "OUTPUT_LINKS", "OUTPUT_REPORT": "OUTPUT_REPORT"},
        )

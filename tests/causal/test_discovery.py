"""`causaldiscovery`, through QGIS."""

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException

from shelfsea import api
from shelfsea.algorithms.example.models import VARIABLES
from shelfsea.tests.causal.links import cross_links, significant
from shelfsea.tests.support import CancelAt, qgis_process, table_of

FIELDS = list(VARIABLES)
KEY = ["group", "source", "target", "lag"]


@pytest.fixture
def fulmar(models):
    return models[models.group == "Fulmar"].drop(columns="group")


@pytest.fixture
def discover(run, saved):
    def discover(table, **parameters):
        fields = [name for name in table if name not in ("time", "group")]
        parameters = {"INPUT": saved(table), "FIELDS": fields, **parameters}
        return table_of(run("causaldiscovery", **parameters)["OUTPUT"])

    return discover


def test_the_example_gives_its_true_links(example, tmp_path):
    outputs = {"OUTPUT": "l.csv", "OUTPUT_PATHS": "p.csv", "OUTPUT_GRAPHML": "g.graphml"}
    results = qgis_process(
        "causaldiscovery",
        INPUT=example / "models.csv",
        FIELDS=",".join(FIELDS),
        OUTPUT_REPORT=tmp_path / "report.html",
        **{name: tmp_path / file for name, file in outputs.items()},
    )
    links = table_of(results["OUTPUT"])
    assert list(links) == ["run", *KEY, "strength", "p_value", "link", "significant"]
    assert len(links) == 5 * (15 + 5 * 36)
    both = significant(links).merge(pd.read_csv(example / "true_links.csv"), how="outer", on=KEY)
    # Only the weakest links, from a variable's own past, may be missed.
    missed = both[both.strength.isna()]
    assert len(missed) <= 2
    assert (missed.source == missed.target).all()
    assert both.coefficient.isna().sum() <= 2  # Of 975 tests at the 1% level.
    assert not (both.strength * both.coefficient < 0).any()

    strength = links.set_index(KEY).strength.sort_index()["Fulmar"]
    paths = table_of(results["OUTPUT_PATHS"]).set_index(["group", "path"])
    path = paths.loc["Fulmar", "nao → gyre → inflow"]
    assert path.lag == 3
    assert path.strength == pytest.approx(
        strength["nao", "gyre", 2] * strength["gyre", "inflow", 1]
    )

    network = nx.read_graphml(results["OUTPUT_GRAPHML"], force_multigraph=True)
    assert (len(network), network.number_of_edges()) == (30, len(significant(links)))
    assert [edge["lag"] for edge in network["Puffin/nao"]["Puffin/gyre"].values()] == [3]
    assert "The mark o-o means" in (tmp_path / "report.html").read_text()


def test_a_wrong_field_or_file_leaves_the_earlier_output(example, tmp_path, run):
    output = tmp_path / "links.csv"
    output.write_text("earlier")
    said = qgis_process(
        "causaldiscovery", False, INPUT=example / "models.csv", FIELDS="nao,blom", OUTPUT=output
    )
    assert "has no field blom. Choose from: time, group, nao" in said
    assert "Traceback" not in said
    with pytest.raises(QgsProcessingException, match=r"bathymetry\.tif"):
        run("causaldiscovery", INPUT=example / "bathymetry.tif", FIELDS=FIELDS, OUTPUT=output)
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run(
            "causaldiscovery",
            CancelAt(10),
            INPUT=example / "models.csv",
            FIELDS=FIELDS,
            OUTPUT=output,
        )
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("links.csv", "earlier")
    ]


@pytest.mark.parametrize(
    ("change", "parameters", "message"),
    [
        (lambda t: t.assign(kelvin=t.gyre + 273.15), {}, "gyre, kelvin duplicate each other"),
        (lambda t: t.assign(copy=t.gyre.where(t.time % 9 > 0)), {}, "gyre, copy duplicate"),
        (lambda t: t.assign(net=t.gyre - t.bloom), {}, "gyre, bloom, net duplicate"),
        (lambda t: t[["time", "nao"]].assign(ice=0), {}, "ice is constant.*at least two"),
        (lambda t: t.head(12), {}, "too short: it has 12 steps.*at least 30"),
        (lambda t: t.assign(nao=t.nao.head(25)), {}, "too short once gaps.*nao"),
        (lambda t: pd.concat([t, t.tail(1)]), {}, "time 2100 is repeated.*GROUP_FIELD"),
        (lambda t: t.assign(note="calm"), {}, 'note holds "calm" in row 1'),
        (lambda t: t.head(0), {}, "no row"),
        (lambda t: t, {"ANOMALY": 2}, "mixes the future into the past"),
        (lambda t: t, {"MONTHS": "1,2"}, "yearly or undated"),
        (lambda t: t, {"MONTHS": "0"}, "from 1 to 12"),
        (lambda t: t, {"FORBIDDEN": "wind -> nao"}, '"wind -> nao" cannot be read'),
        (lambda t: t, {"DIRECTIONS": "nao->gyre, gyre->bloom, bloom->nao"}, "circle"),
        (lambda t: t, {"DIRECTIONS": "nao->gyre", "FORBIDDEN": "nao->*"}, "also forbidden"),
        (lambda t: t, {"BOOTSTRAP": 50, "TEST": 2}, "Set BOOTSTRAP to 0"),
        (lambda t: t, {"ALPHA": 1e-5, "TEST": 2}, "too many shuffles"),
    ],
)
def test_unusable_input_is_named(discover, fulmar, change, parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        discover(change(fulmar), **parameters)


def test_a_constant_or_empty_variable_is_left_out_of_its_group(discover, models, log):
    models.loc[models.group == "Skua", "bloom"] = 4
    models.loc[models.group == "Puffin", "gyre"] = np.nan
    variables = discover(models, feedback=log).groupby("group").source.nunique()
    assert variables[variables < 6].to_dict() == {"Puffin": 5, "Skua": 5}
    assert "Skua: bloom is constant" in log.textLog()
    assert "Puffin: gyre has no values" in log.textLog()


def test_an_untidy_table_gives_the_same_links(run, discover, saved, fulmar):
    is_gap = fulmar.time.isin([1700, 1701, 1950])
    clean = discover(fulmar.assign(**{name: fulmar[name].mask(is_gap) for name in FIELDS}))
    untidy = fulmar[~is_gap].sample(frac=1, random_state=0)
    path = saved(untidy, sep=";", decimal=",", encoding="utf-8-sig")
    links = table_of(run("causaldiscovery", INPUT=path, FIELDS=list(untidy))["OUTPUT"])
    pd.testing.assert_frame_equal(links, clean)
    assert set(links.group) == {"series"}


@pytest.mark.parametrize(("step", "steps"), [("MS", 360), ("8D", 1500), ("D", 1100)])
def test_a_shared_season_and_trend_make_no_link(discover, step, steps):
    time = pd.date_range("1990-01-01", periods=steps, freq=step)
    shared = 3 * np.sin(2 * np.pi * time.dayofyear.to_numpy() / 365.25) + np.linspace(0, 5, steps)
    a, b = shared + np.random.default_rng(1).standard_normal((2, steps))
    table = pd.DataFrame({"time": time, "a": a, "b": b})
    assert significant(discover(table, ALPHA=0.001)).empty
    assert cross_links(discover(table, ALPHA=0.001, ANOMALY=1))


def test_a_winter_link_is_found_in_winter_only(discover):
    time = pd.date_range("1950-01-01", periods=720, freq="MS")
    wind, noise = np.random.default_rng(0).standard_normal((2, 720))
    mixing = noise + np.roll(wind, 1) * time.month.isin([12, 1, 2])
    table = pd.DataFrame({"time": time, "wind": wind, "mixing": mixing})
    winter = significant(discover(table, MONTHS="12,1,2", TAU_MAX=1))
    assert winter[KEY[1:]].to_numpy().tolist() == [["wind", "mixing", 1]]
    assert winter.strength.item() == pytest.approx(0.5**0.5, abs=0.08)
    assert significant(discover(table, MONTHS="6 7 8", TAU_MAX=1)).empty


def test_assumptions_orient_and_forbid(discover):
    a, noise = np.random.default_rng(0).standard_normal((2, 200))
    table = pd.DataFrame({"time": range(200), "a": a, "b": a + noise})

    def links(**assumptions):
        rows = significant(discover(table, TAU_MAX=1, **assumptions))
        return (rows.source + rows.link + rows.target).tolist()

    assert links() == ["ao-ob"]
    assert links(DIRECTIONS="b -> a") == links(FORBIDDEN="* -> b") == ["b-->a"]
    assert links(FORBIDDEN="a -> b; b -> a") == []


def test_bootstrap_intervals_match_theory_and_repeat(discover, fulmar):
    table = fulmar[["time", "nao", "gyre"]]
    links = discover(table, BOOTSTRAP=100, TAU_MAX=2)
    link = links.set_index(KEY[1:]).loc["nao", "gyre", 2]
    assert link.frequency == 1
    assert link.strength_low < link.strength < link.strength_high
    standard_error = (1 - link.strength**2) / 500**0.5
    assert link.strength_high - link.strength_low == pytest.approx(3.92 * standard_error, rel=0.3)
    assert links[links.significant == 0].frequency.mean() < 0.1
    pd.testing.assert_frame_equal(links, discover(table, BOOTSTRAP=100, TAU_MAX=2))
    assert not links.equals(discover(table, BOOTSTRAP=100, TAU_MAX=2, SEED=1))


def saved_regions(saved, names):
    boxes = [shapely.box(3 * index, 50, 3 * index + 2, 52).wkt for index in range(len(names))]
    return saved(pd.DataFrame({"WKT": boxes, "code": range(len(names)), "name": names}), "regions")


def test_links_between_regions_are_arrows(load, saved, fulmar):
    table = fulmar.rename(columns={"nao": "sst_West", "gyre": "sst_St John's"})
    layers = load(
        "causaldiscovery",
        INPUT=saved(table),
        FIELDS=["sst_West", "sst_St John's", "bloom"],
        REGIONS=saved_regions(saved, ["St John's", "West"]),
        OUTPUT_ARROWS="TEMPORARY_OUTPUT",
        OUTPUT_REGIONS="TEMPORARY_OUTPUT",
    )
    assert set(layers) == {"Causal links", "Causal arrows"}
    (arrow,) = layers["Causal arrows"].getFeatures()
    line = arrow.geometry().asPolyline()
    assert (arrow["lag"], round(line[0].x()), round(line[-1].x())) == (2, 4, 1)
    assert layers["Causal arrows"].renderer().type() == "RuleRenderer"


def test_groups_join_to_their_polygons(run, saved, models):
    parameters = {"INPUT": saved(models), "FIELDS": FIELDS, "OUTPUT_REGIONS": "TEMPORARY_OUTPUT"}
    layer = run("causaldiscovery", REGIONS=saved_regions(saved, ["Skua", "Fulmar"]), **parameters)
    polygons = {f["region"]: f for f in layer["OUTPUT_REGIONS"].getFeatures()}
    assert polygons["Skua"]["gyre → inflow"] < 0 < polygons["Fulmar"]["gyre → inflow"]
    assert polygons["Fulmar"].geometry().boundingBox().xMinimum() == 3
    with pytest.raises(QgsProcessingException, match="No region of regions"):
        run("causaldiscovery", REGIONS=saved_regions(saved, ["Tern"]), **parameters)


def test_arrows_go_the_short_way_across_180_degrees(fulmar):
    split = shapely.box(176, 0, 180, 4) | shapely.box(-180, 0, -178, 4)
    shapes = [split, shapely.box(-170, 0, -166, 4), shapely.box(160, 0, 164, 4)]
    polygons = gpd.GeoDataFrame({"name": ["nao", "gyre", "inflow"]}, geometry=shapes, crs=4326)
    found = api.causal_discovery(fulmar, list(polygons.name), regions=polygons)
    ends = {
        (row.source, row.target): shapely.get_coordinates(row.geometry)[[0, -1], 0]
        for row in found.arrows.itertuples()
    }
    assert ends["nao", "gyre"] == pytest.approx([179, 192], abs=2)
    assert ends["gyre", "inflow"] == pytest.approx([192, 162], abs=2)
    assert found.outlines["nao"].bounds == (176, 0, 182, 4)

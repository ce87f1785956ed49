"""From the files of three models, through the shipped Processing model, to their comparison."""

from itertools import pairwise

import numpy as np
import pytest

from shelfsea.tests.indices.synthetic import (
    DEPTH_M,
    EDGES_M,
    LAT,
    LON,
    field,
    months,
    per_step,
    polygons,
    save,
    series,
)
from shelfsea.tests.support import table_of

YEARS = 300
CHAIN = ["nao", "mixing", "nutrient", "bloom_peak_value"]
MODELS = {"A": (1, "360_day", 15), "B": (1850, "noleap", 1), "odd": (5901, "julian", 28)}


def model_files(folder, name, random):
    """The NAO deepens the mixing, which brings nitrate, which feeds the bloom except in `odd`.

    All four remember the year before, which lets the links' directions be found.
    """
    first_year, calendar, day = MODELS[name]
    time = months(YEARS, first_year, day, calendar)
    correlations = [0.7, 0.7, 0 if name == "odd" else 0.7]
    yearly = random.normal(size=(YEARS, 4))
    for year in range(1, YEARS):
        yearly[year] += 0.5 * yearly[year - 1]
        for effect, coupling in enumerate(correlations, 1):
            yearly[year, effect] += coupling * yearly[year, effect - 1]
    nao, mixing, nitrate, bloom = (yearly / yearly.std(axis=0)).T
    month = np.arange(12)

    def cycle(peaks, peak_month, width, dimensions=2):
        shape = np.exp(-(((month + 1 - peak_month) / width) ** 2))
        return per_step(np.outer(peaks, shape), dimensions)

    def noisy(values):
        return values * (
            1 + 0.01 * random.normal(size=(len(time), *[1] * (values.ndim - 3), 8, 10))
        )

    dipole = (LAT.mean() - LAT)[:, None] / 4
    z = DEPTH_M[:, None, None]
    u_lon, v_lat = LON + 0.5, LAT + 0.5
    current = noisy(np.full((1, 1, 1, 1), 0.3))
    return save(
        folder / name,
        field("psl", 1e5 + noisy(dipole * per_step(np.repeat(1000 + 200 * nao, 12))), time, "Pa"),
        field("mlotst", noisy(20 + cycle(150 + 20 * mixing, 2, 1.5)), time, "m"),
        field("no3", noisy(z / 50 + cycle(10 + nitrate, 3, 2, 3)), time, "mmol m-3", edges=EDGES_M),
        field("intpp", noisy(1 + cycle(8 + bloom, 5, 1)), time, "mol m-2 s-1"),
        field("rhopoto", 1026 + noisy(z[None] / 100), time, "kg m-3", edges=EDGES_M),
        field("uo", current, time, "m s-1", u_lon, LAT, EDGES_M),
        field("vo", current, time, "m s-1", LON, v_lat, EDGES_M),
    )[0]


@pytest.fixture(scope="module")
def batch(run, tmp_path_factory):
    """The results of the model for each set of files, as the rows of a batch give them."""
    folder, random = tmp_path_factory.mktemp("study"), np.random.default_rng(0)
    sea = polygons(folder / "sea.geojson", sea=(-28, 52, -22, 57))
    return [
        run(
            "causalindices",
            INPUT=[model_files(folder, name, random)],
            GROUP=name,
            REGIONS=sea,
            BOX="-40,-10,40,70 [EPSG:4326]",
            TAU_MAX=2,
            OUTPUT=folder / f"{name}_links.csv",
            OUTPUT_SERIES=folder / f"{name}.csv",
        )
        for name in MODELS
    ]


@pytest.fixture(scope="module")
def joined(run, batch):
    return run("joinseries", INPUT=[row["OUTPUT_SERIES"] for row in batch])["OUTPUT"]


def test_every_index_of_every_model_arrives(joined):
    table = table_of(joined)
    years = table.groupby("group").time.agg(["min", "size"])
    assert years.to_numpy().tolist() == [[first, YEARS] for first, *_ in MODELS.values()]
    assert set(table) >= {*CHAIN, "stratification", "gyre", "inflow"}
    # Each model's first winter began before its record did.
    gaps = table.isna().sum()
    assert gaps[gaps > 0].to_dict() == {"mixing": 3, "nutrient": 3}


def test_the_chain_is_recovered_and_the_odd_model_stands_out(run, batch, joined):
    links = run("causaldiscovery", INPUT=joined, FIELDS=CHAIN, TAU_MAX=2)
    found = series(links).query("significant == 1 and source != target")
    planted = {(cause, "-->", effect, 0) for cause, effect in pairwise(CHAIN)}
    for name, rows in found.groupby("group"):
        expected = {link for link in planted if name != "odd" or link[0] != "nutrient"}
        assert set(zip(rows.source, rows.link, rows.target, rows.lag, strict=True)) == expected
    assert set(found.group) == set(MODELS)

    pairs = series(run("causalcompare", INPUT=[row["OUTPUT"] for row in batch]))
    with_odd = (pairs.group_a == "odd") | (pairs.group_b == "odd")
    assert pairs.dissimilarity[with_odd].min() > 2 * pairs.dissimilarity[~with_odd].max()

"""Drivers that persist, the effects that are quoted, ensembles, maps and detection limits."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
import xarray as xr
from scipy.ndimage import gaussian_filter

from ... import api
from ...algorithms.io.cubes import open_cubes
from ..series import months, persistent, red_noise
from ..trial import Finding, Setup

_SLAB_PERSISTENCE, _SLAB_EFFECT = 0.8, 0.25


def _table(time: pd.Index, columns: Mapping[str, np.ndarray], key: str = "group") -> pd.DataFrame:
    """From (step, record) arrays. The records are numbered in the column `key`."""
    values = np.broadcast_arrays(*columns.values())
    numbers = np.arange(values[0].shape[1])
    keys = {"time": np.tile(time, len(numbers)), key: numbers.repeat(len(time))}
    return pd.DataFrame(keys | {n: v.T.ravel() for n, v in zip(columns, values, strict=True)})


def _effects(table: pd.DataFrame) -> pd.DataFrame:
    return api.causal_discovery(table, list(table.columns.drop(["time", "group"]))).effects


def _slab(random: np.random.Generator, driver: np.ndarray, records: int) -> np.ndarray:
    forcing = random.standard_normal((len(driver), records))
    forcing[1:] += _SLAB_EFFECT * driver[:-1]
    return persistent(forcing, _SLAB_PERSISTENCE)


def _nino34(setup: Setup) -> np.ndarray:
    """720 standardised monthly anomalies, as one column."""
    sea = open_cubes([setup.data("pacific/sst_2deg.nc")])[0].sea_matrix()
    lon, lat = sea.grid.lon[sea.sea_cells] % 360, sea.grid.lat[sea.sea_cells]
    by_year = sea.values[:, (abs(lat) <= 5) & (abs(lon - 215) <= 25)].mean(axis=1).reshape(-1, 12)
    index = (by_year - by_year.mean(axis=0)).reshape(-1, 1).astype(float)
    return index / index.std()


def slab_ocean(setup: Setup) -> Iterator[Finding]:
    nino, random, records = _nino34(setup), setup.random("slab"), setup.size(30, 600)
    oceans = {name: _slab(random, nino, records) for name in ("ocean", "sibling")}
    table = _table(months(60), {"nino": nino, **oceans})
    effects = _effects(table)
    true = effects.query("source == 'nino'")
    claim = "Slab oceans forced by Niño3.4 in which the joint test finds it"
    yield Finding(claim, true.significant.mean(), least=0.8, style=".0%")
    blamed = effects.query("source != 'nino' and target != 'nino'").significant.mean()
    claim = "The same oceans that are blamed on a sibling, at the 1% level"
    yield Finding(claim, blamed, most=setup.size(0.07, 0.02), style=".1%")
    claim = f"Mean effect of Niño3.4, which is {_SLAB_EFFECT}"
    yield Finding(claim, true.effect.mean(), 0.22, 0.28, ".3f")
    covered = ((true.effect_low < _SLAB_EFFECT) & (true.effect_high > _SLAB_EFFECT)).mean()
    claim = "95% intervals that hold that effect"
    yield Finding(claim, covered, least=setup.size(0.8, 0.9), style=".0%")


def false_pairs(setup: Setup) -> Iterator[Finding]:
    for years, gaps in ((60, 0), (20, 0.02)):
        time, random = months(years), setup.random("false pairs", years)
        shared = (
            3 * np.sin(time.month.to_numpy() * np.pi / 6) + 4 * np.linspace(0, 1, len(time)) ** 2
        )
        columns = {}
        for name, persistence in {"a": 0.0, "b": 0.5, "c": 0.8, "d": 0.9}.items():
            values = red_noise(random, len(time), setup.size(15, 300), persistence=persistence)
            values[random.random(values.shape) < gaps] = np.nan
            columns[name] = values + shared[:, None]
        effects = _effects(_table(time, columns))
        claim = (
            "Unrelated pairs that pass the joint test at 1%: a shared warming and season, "
            f"{len(time)} months, {gaps:.0%} gaps"
        )
        yield Finding(claim, effects.significant.mean(), most=setup.size(0.05, 0.02), style=".1%")


def ensembles(setup: Setup) -> Iterator[Finding]:
    """Eruptions are too sudden for a smooth trend, and only the members' mean can show them."""
    years, members, false, found = pd.RangeIndex(1850, 1950), 5, [], []
    for repeat in range(setup.size(10, 200)):
        random = setup.random("ensemble", repeat)
        forced = persistent(-5.0 * (random.random((len(years), 1)) < 0.08), 0.5)
        noise = red_noise(random, len(years), 5, members, persistence=0.4)
        noise[2:, 1] += 0.3 * noise[:-2, 0]
        columns = dict(zip("abcde", noise.swapaxes(0, 1) + forced, strict=True))
        links = api.causal_discovery(_table(years, columns, "member"), list(columns)).links
        links = links.query("significant and source != target")
        is_true = (links.source == "a") & (links.target == "b")
        false.append((~is_true).sum())
        found.append((is_true & (links.lag == 2)).any())
    claim = "False links a graph: 5 members of 100 years whose 5 variables share eruptions"
    yield Finding(claim, np.mean(false), most=setup.size(1.5, 1))
    claim = "The same ensembles in which a link of 0.3 is found"
    yield Finding(claim, np.mean(found), least=0.8, style=".0%")


def driver_maps(setup: Setup) -> Iterator[Finding]:
    """A persistent index forces the west of a sea. Both warm, and neighbours share their noise."""
    time, side = months(60), setup.size(8, 16)
    warming = 4 * np.linspace(0, 1, len(time))[:, None] ** 3
    axes = {"time": time, "lat": 50.0 + np.arange(side), "lon": np.arange(float(side))}
    is_west = axes["lon"] < side / 2
    shares = []
    for repeat in range(setup.size(2, 20)):
        random = setup.random("map", repeat)
        index, idle = red_noise(random, len(time), 2, persistence=0.93).T
        noise = gaussian_filter(
            random.standard_normal((len(time), side, side)), (0, 1, 1), mode="wrap"
        )
        forcing = noise / noise.std() + _SLAB_EFFECT * np.roll(index, 1)[:, None, None] * is_west
        sst = xr.DataArray(
            persistent(forcing, _SLAB_PERSISTENCE) + warming[..., None], axes, name="sst"
        )
        drivers = _table(time, {"index": index[:, None] + warming, "idle": idle[:, None] + warming})
        is_linked = api.causal_map(sst, target="sst", drivers=drivers).strength.values[:2] != 0
        shares.append([is_linked[0][:, is_west].mean(), is_linked.any(0)[:, ~is_west].mean()])
    found, false = np.mean(shares, axis=0)
    claim = "Cells without a driver in which the map shows one, under a shared warming"
    yield Finding(claim, false, most=setup.size(0.06, 0.03), style=".1%")
    claim = "Cells of the same maps in which a persistent driver is found"
    yield Finding(claim, found, least=setup.size(0.5, 0.7), style=".0%")


def nao_tripole(setup: Setup) -> Iterator[Finding]:
    """A high NAO cools the subpolar gyre and the tropics, and warms the sea between them."""
    index = pd.read_csv(setup.data("nao/nao_station_monthly.txt"), sep=r"\s+", skiprows=1)
    found = api.causal_map(
        setup.data("cobe/north_atlantic_1950_2009.nc"),
        target="sst",
        drivers=index.melt("year", var_name="month", value_name="nao"),
        coarsen=setup.size(4, 2),
    )
    nao = found.strength.sel(driver="nao")
    lobes = {"subpolar": (-40, 55, -1), "western": (-65, 33, 1), "tropical": (-30, 22, -1)}
    for name, (lon, lat, sign) in lobes.items():
        lobe = nao.where((abs((nao.lon - lon + 180) % 360 - 180) < 6) & (abs(nao.lat - lat) < 4))
        claim = f"Cells of the NAO tripole's {name} lobe that show it with the right sign"
        yield Finding(claim, float((sign * lobe > 0).sum() / lobe.count()), least=0.8, style=".0%")


def detection_limits(setup: Setup) -> Iterator[Finding]:
    """Links of just the size that `causal_skill` reports are planted in new records."""
    time, random, records = months(40), setup.random("limits"), setup.size(40, 300)
    persistence = {"wind": 0.2, "index": 0.85, "sst": 0.7, "chl": 0.3}
    gaps = random.random((len(time), 1)) < 0.05

    def noise(count: int) -> dict[str, np.ndarray]:
        return {
            n: red_noise(random, len(time), count, persistence=p) for n, p in persistence.items()
        }

    def table(columns: dict[str, np.ndarray]) -> pd.DataFrame:
        return _table(time, columns | {"chl": np.where(gaps, np.nan, columns["chl"])})

    limits = api.causal_skill(table(noise(1)), repeats=setup.size(8, 20)).table
    pairs = [("wind", "chl"), ("index", "sst")]
    for test, name in (("graph", "the graph"), ("joint", "the joint test")):
        columns = noise(records)
        for source, target in pairs:
            size = limits.set_index(["source", "target"]).at[(source, target), f"{test}_effect"]
            forcing = size * np.roll(columns[source], 1, axis=0)
            columns[target] = columns[target] + persistent(forcing, persistence[target])
        effects = _effects(table(columns))
        planted = effects.set_index(["source", "target"]).sort_index().loc[pairs]
        is_found = planted.significant if test == "joint" else planted.in_graph == "link"
        claim = f"Links of the size that `causalskill` says {name} finds 80% of the time, found"
        yield Finding(claim, is_found.mean(), *setup.size((0.55, 0.97), (0.65, 0.92)), ".0%")


TRIALS = [slab_ocean, false_pairs, ensembles, driver_maps, nao_tripole, detection_limits]

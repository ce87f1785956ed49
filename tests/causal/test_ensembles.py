"""Several runs of one model make one graph, or one map."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

from shelfsea import api
from shelfsea.algorithms.anomalies import Regression
from shelfsea.algorithms.anomalies.ensemble import pooled_residuals
from shelfsea.algorithms.timeaxis import TimeAxis
from shelfsea.tests.causal.links import cross_links
from shelfsea.tests.support import bands_of, table_of

YEARS = np.arange(1900, 1980)
NAMES = ["r1", "r2", "r3", "r4", "r5", "r6"]


def eruptions(random):
    return -6.0 * (random.random(len(YEARS)) < 0.1)


def table_of_members(**columns):
    """From (member, year) arrays."""
    index = pd.MultiIndex.from_product([NAMES, YEARS], names=["member", "year"])
    flat = {name: np.broadcast_to(v, (6, 80)).ravel() for name, v in columns.items()}
    return pd.DataFrame(flat, index).reset_index()


@given(st.integers(0, 10**6), st.integers(3, 7), st.sampled_from([0, 0.3]))
def test_contrasts_keep_the_variance_about_the_mean_in_one_record_fewer(seed, members, gaps):
    random = np.random.default_rng(seed)
    values = random.normal(size=(30, members, 2))
    values[:, 1:][random.random((30, members - 1, 2)) < gaps] = np.nan
    forced = values + random.normal(size=(30, 1, 2))
    left, _ = pooled_residuals(forced, Regression(TimeAxis.undated(30), "none"), "departures")
    departures = values - np.nanmean(values, axis=1, keepdims=True)
    assert np.nansum(left**2, axis=1) == pytest.approx(np.nansum(departures**2, axis=1))
    assert (np.isfinite(left).sum(axis=1) == np.isfinite(values).sum(axis=1) - 1).all()


def test_the_members_mean_is_removed_as_the_forced_signal(run, saved, log):
    random = np.random.default_rng(0)
    wind, mixing, chl = random.standard_normal((3, 6, 80))
    forced = eruptions(random)
    table = table_of_members(
        wind=wind + forced,
        mixing=mixing + 0.3 * np.roll(wind, 1, axis=1) + 50 * np.arange(6)[:, None],
        chl=chl + np.roll(forced, 2),
    )
    table = table.query("member != 'r2' or year > 1915").rename(columns={"member": "r"})
    given = {"INPUT": saved(table), "FIELDS": ["wind", "mixing", "chl"], "ALPHA": 0.001}
    links = table_of(run("causaldiscovery", log, MEMBER_FIELD="r", **given)["OUTPUT"])
    assert set(links.group) == {"series"}
    assert cross_links(links) == [("wind", "mixing", 1)]
    assert "6 members are pooled, without their mean" in log.textLog()
    linear = table_of(run("causaldiscovery", MEMBER_FIELD="r", ANOMALY=4, **given)["OUTPUT"])
    assert ("wind", "chl", 2) in cross_links(linear)


def test_a_driver_that_all_members_share_is_tested_on_their_mean():
    random = np.random.default_rng(0)
    nao, noise = random.standard_normal(80), random.standard_normal((6, 80))
    table = table_of_members(nao=nao, sst=noise + 0.3 * np.roll(nao, 1))
    found = api.causal_discovery(table, ["nao", "sst"], tau_max=2)
    assert cross_links(found.links) == [("nao", "sst", 1)]
    assert found.effects.steps.tolist() == [78, 78]
    assert "so their mean is analysed" in found.report()


def test_members_in_the_group_field_keep_their_own_graphs():
    a, b = np.random.default_rng(0).standard_normal((2, 6, 80))
    found = api.causal_discovery(table_of_members(a=a, b=b), ["a", "b"], group_field="member")
    assert found.links.group.unique().tolist() == NAMES


@pytest.fixture
def ensemble():
    """Each member's own NAO drives the west. Eruptions cool both, everywhere."""
    random = np.random.default_rng(0)
    nao, forced = random.standard_normal((6, 80)), eruptions(random)
    sst = random.standard_normal((6, 80, 3, 4)) + np.roll(forced, 1)[:, None, None]
    sst[..., :2] += 0.4 * np.roll(nao, 2, axis=1)[..., None, None]
    time = pd.to_datetime([f"{year}-07-01" for year in YEARS])
    axes = {"member": NAMES, "time": time, "lat": [52.0, 51, 50], "lon": np.arange(4.0)}
    return xr.DataArray(sst, axes, name="sst"), table_of_members(nao=nao + forced)[::-1]


def test_a_cube_of_members_makes_one_map(run, saved, ensemble, tmp_path):
    sst, drivers = ensemble
    sst.to_netcdf(tmp_path / "sst.nc", engine="h5netcdf")
    given = {"INPUT": [tmp_path / "sst.nc"], "DRIVERS": saved(drivers), "TARGET": "sst"}
    strength = bands_of(run("causalmap", **given, TAU_MAX=2)["OUTPUT"])["nao"]
    assert strength[:, :2] == pytest.approx(np.full((3, 2), 0.37), abs=0.13)
    assert (strength[:, 2:] == 0).all()
    turned = sst.transpose("time", "lat", "member", "lon")
    found = api.causal_map(turned, target="sst", drivers=drivers, tau_max=2)
    assert found.strength.sel(driver="nao").values == pytest.approx(strength, abs=1e-6)
    assert "ensemble mean" in found.report()


def test_members_that_do_not_match_are_refused(ensemble):
    sst, drivers = ensemble
    with pytest.raises(api.InputError, match=r"has the members .* Give both the same"):
        api.causal_map(sst, target="sst", drivers=drivers[drivers.member != "r3"])
    with pytest.raises(api.InputError, match="must hold the same members"):
        api.causal_map([sst[:, :40], sst[1:, 40:]], target="sst", drivers=drivers)
    with pytest.raises(api.InputError, match="6 ensemble members"):
        api.length_scales(sst)

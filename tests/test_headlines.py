"""A report's headline, a layer's name and the log say no more than the data support."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shelfsea import api
from shelfsea.tests.indices.synthetic import field, months, per_step
from shelfsea.tests.synthetic import dataset_of, save, smooth_field


def headline(source):
    """Of a result's report, or of the report at a path."""
    page = source.read_text() if isinstance(source, Path) else source.report()
    return re.search(r'class="summary">(.*?)</p>', page, re.DOTALL)[1]


def test_links_among_unrelated_series_are_put_down_to_chance():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 12))).add_prefix("x")
    assert "Chance alone" in headline(api.causal_discovery(table, fields=list(table)))
    table["x1"] += 0.6 * table.x0.shift(fill_value=0)
    assert "Chance alone" not in headline(api.causal_discovery(table, fields=list(table)))


def test_records_of_one_process_are_not_said_to_differ():
    def compared(couplings, bootstrap=50):
        records = []
        for seed, coupling in enumerate(couplings):
            a, b = np.random.default_rng(seed).normal(size=(2, 400))
            records.append(pd.DataFrame({"group": seed, "a": a, "b": b + coupling * np.roll(a, 1)}))
        found = api.causal_discovery(pd.concat(records), fields=["a", "b"], bootstrap=bootstrap)
        return headline(api.causal_compare(found.links))

    assert "cannot tell any two" in compared([0.6, 0.6, 0.6])
    assert "cannot tell any two" not in compared([0.6, 0.6, -0.6])
    assert "none of this is tested" in compared([0.6, 0.6, 0.6], bootstrap=0)


def test_a_response_within_the_step_is_not_simply_called_a_driver():
    sst, noise = np.random.default_rng(0).normal(size=(2, 240, 3, 4))
    cube = dataset_of({"sst": sst, "chl": sst + noise}, "MS")
    assert "sst may be the cause" in headline(api.causal_map(cube, target="sst"))


def test_a_bloom_that_the_new_year_cuts_is_pointed_out():
    cycle = 2 + np.cos(np.arange(60) * np.pi / 6)
    cube = field("intpp", per_step(cycle), months(5))
    assert any("YEAR_START to 7" in text for text in api.bloom_timing(cube).log.warnings)
    assert not any("YEAR_START" in t for t in api.bloom_timing(cube, year_start=7).log.warnings)


def test_smoothed_noise_has_no_robust_region_on_the_canvas_or_in_the_headline(load, tmp_path):
    cube, report = save(dataset_of({"v": smooth_field()}), tmp_path / "v.nc"), tmp_path / "r.html"
    layers = load("regions", INPUT=cube, OUTPUT_REGIONS="TEMPORARY_OUTPUT", OUTPUT_REPORT=report)
    categories = layers["Regions (none is robust)"].renderer().categories()
    assert {category.label()[2:] for category in categories} == {"(not robust)"}
    assert headline(report).startswith("No region is robust.")


@pytest.mark.parametrize(
    ("frequency", "scale"), [("D", "1 day to 10 days"), ("MS", "1 month to 10 years")]
)
def test_a_length_says_which_time_scale_it_describes(load, tmp_path, frequency, scale):
    cube = save(dataset_of({"v": smooth_field()}, frequency), tmp_path / "v.nc")
    layers = load("lengthscales", INPUT=cube, OUTPUT_REPORT=tmp_path / "r.html")
    layer = next(layer for name, layer in layers.items() if name.startswith("Length"))
    legend = layer.renderer().shader().rasterShaderFunction().legendSettings()
    for text in (layer.metadata().abstract(), legend.maximumLabel()):
        assert scale in text
    assert scale in headline(tmp_path / "r.html")


def test_unrelated_variables_have_no_link_and_no_group():
    found = api.variable_groups(dataset_of({n: smooth_field(seed=ord(n)) for n in "abcd"}))
    assert (found.pairs.mean_correlation > 0.15).all()
    assert (found.pairs.linked.sum(), found.groups.group.nunique()) == (0, 4)
    assert headline(found).startswith("No two of the 4 variables")


def test_the_headline_names_lengths_that_were_not_measured():
    noise, wide = smooth_field(sigma=(0, 0)), smooth_field(sigma=(0, 0), seed=1)
    fields = {"noise": noise, "wide": wide / 20 + wide[:, :1, :1], "usual": smooth_field()}
    said = headline(api.length_scales(dataset_of(fields)))
    assert "Beyond the largest radius: wide." in said
    assert "so not resolved: noise." in said


def test_a_length_that_the_domain_inflates_is_not_trusted(data):
    (bay,) = (data / "seine").glob("*chl*")
    assert "not reliable: CHL." in headline(api.length_scales(bay))
    ocean = data / "cobe" / "north_atlantic_1950_2009.nc"
    assert "not reliable" not in headline(api.length_scales(ocean))


def test_a_region_whose_waters_do_not_vary_together_is_not_robust(data):
    regions = api.regions(data / "formats" / "HadISST_sst_5x5.nc", output_report=False).regions
    loose = regions[regions.mean_correlation < 0.15]
    assert loose.contrast.max() > 0.2
    assert not loose.robust.any()


def test_two_near_copies_do_not_leave_every_other_variable_alone(data):
    groups = api.variable_groups(sorted((data / "seine").glob("*.nc"))).groups
    group_of = groups.set_index("variable").group
    assert group_of["CHL"] == group_of["KD490"] == group_of["nppv"] != group_of["so"]


def test_an_index_takes_an_unknown_variable_with_a_warning_and_never_a_temperature():
    cycle, time = per_step(2 - np.cos(np.arange(60) * np.pi / 6)), months(5)
    warnings = api.bloom_timing(field("algae", cycle, time, "mg m-3")).log.warnings
    assert any("so algae is taken" in text for text in warnings)
    with pytest.raises(api.InputError, match="set VARIABLE to one of: sst"):
        api.bloom_timing(field("sst", cycle, time, "degC"))


def test_a_gyre_that_the_grid_cuts_is_pointed_out(data):
    warnings = api.gyre_index(sorted((data / "nemo_uv").glob("ORCA*"))).log.warnings
    assert any("edge of the grid cuts" in text for text in warnings)

"""Series tables as people save them."""

import cftime
import numpy as np
import pandas as pd
import pytest

from shelfsea.algorithms.causal.series import prepared
from shelfsea.algorithms.errors import InputError
from shelfsea.algorithms.io.series import read_series
from shelfsea.algorithms.progress import Progress

MONTHS = pd.date_range("1999-11-20", periods=30, freq=pd.DateOffset(months=1)).delete([4, 5])


def read(**time):
    table = pd.DataFrame(time)
    table["step"] = np.arange(len(table))
    (series,) = read_series(table.sample(frac=1, random_state=0), "t", ["step"], list(time))
    assert series.values.ravel().tolist() == table.step.tolist()
    return series.time


@pytest.mark.parametrize(
    "time",
    [
        *(
            {"time": MONTHS.strftime(form)}
            for form in (
                *("%Y-%m-%d", "%Y-%m", "%Y/%m/%d %H:%M", "%Y-%m-%dT%H:%M:%S.000Z", "%Y%m"),
                *("%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "01.%m.%Y", "%m/%Y", "%b %Y", "%d-%b-%Y"),
            )
        ),
        {"Date": (MONTHS - pd.Timestamp("1899-12-30")).days},
        {"Month": MONTHS.month, "Year": MONTHS.year},
        {"yr": MONTHS.year.astype(str), "mon": MONTHS.strftime("%B")},
        {"time": np.round(MONTHS.year + (MONTHS.month - 1) / 12, 3)},
    ],
)
def test_every_spelling_of_monthly_time_gives_the_same_steps(time):
    axis = read(**time)
    assert axis.slots.tolist() == [0, 1, 2, 3, *range(6, 30)]
    assert (axis.years.tolist(), axis.months.tolist()) == (list(MONTHS.year), list(MONTHS.month))


@pytest.mark.parametrize("calendar", ["360_day", "noleap", "all_leap", "julian", "standard"])
def test_daily_dates_have_no_false_gaps_in_any_calendar(calendar):
    dates = cftime.num2date(np.arange(2200), "days since 1899-01-01", calendar)
    assert read(time=[date.isoformat()[:10] for date in dates]).slots.tolist() == [*range(2200)]


def test_model_years_start_at_zero_and_keep_their_gaps():
    assert read(time=["0", "1", "2", "5", "6200"]).slots.tolist() == [0, 1, 2, 5, 6200]
    assert read(time=["0000-12-15", "0001-01-15", "0001-03-15"]).slots.tolist() == [0, 1, 3]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ({"time": ["01/02/2001", "01/03/2001"]}, "the day or the month may come first"),
        ({"time": ["2001-01-01", "spring"]}, '"spring" in row .*not a time'),
        ({"year": [2001, 2001], "month": [12, 13]}, 'month holds "13"'),
        ({"time": ["2001-02-30", "2001-03-31"]}, "fit no calendar"),
        ({"time": [2001, 2002, 2001]}, "time 2001 is repeated.*GROUP_FIELD"),
    ],
)
def test_unusable_times_are_named(time, message):
    with pytest.raises(InputError, match=message):
        read(**time)


def test_groups_are_joined_with_a_slash_and_blank_rows_are_skipped():
    table = pd.DataFrame(
        {
            "m": ["A", None, "B", "A"],
            "r": [1, None, 1, 1],
            "t": [2, None, 1, 1],
            "x": [5, None, 6, 7],
        }
    )
    groups = read_series(table, "table", ["x"], ["t"], ["m", "r"])
    assert {g.name: g.values.ravel().tolist() for g in groups} == {"A/1": [7, 5], "B/1": [6]}


def test_a_code_is_missing_only_where_it_is_far_from_the_values():
    table = pd.DataFrame({"sst": [-1, -99, 12], "flux": [-120, -99, 40]})
    warnings = []
    (series,) = read_series(table, "t", ["sst", "flux"], progress=Progress(warn=warnings.append))
    np.testing.assert_equal(series.values[1], [np.nan, -99])
    assert warnings == ["sst: -99 is read as a missing value."]


@pytest.mark.parametrize(("frequency", "expected"), [("YS", []), ("6h", ["shorter than a day"])])
def test_shared_signals_that_stay_in_are_pointed_out(frequency, expected):
    noise = np.random.default_rng(0).normal(size=(150, 2))
    table = pd.DataFrame(noise, columns=["a", "b"])
    table["time"] = pd.date_range("1850", periods=150, freq=frequency).astype(str)
    (series,), warnings = read_series(table, "t", ["a", "b"], ["time"]), []
    prepared(series, "trend", Progress(warn=warnings.append))
    assert len(warnings) == len(expected)
    assert all(words in warning for words, warning in zip(expected, warnings, strict=True))

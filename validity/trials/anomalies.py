"""Whether the automatic anomalies remove what unrelated series share, and keep real links."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ...algorithms.anomalies import anomalies, automatic_method
from ...algorithms.causal.discovery import Settings, discover
from ...algorithms.causal.numbered_seasons import with_seasons
from ...algorithms.causal.series import Series, prepared
from ...algorithms.causal.skill import random_process, score
from ...algorithms.timeaxis import TimeAxis
from ..series import axis_of, composites, months, red_noise
from ..trial import Finding, Setup


def _bloom(years: np.ndarray) -> np.ndarray:
    return np.exp(-0.5 * ((years % 1 - 0.3) / 0.04) ** 2)


# Of noise with a variance of 1, the share of the record that has passed, and the time in years.
_SHARED: dict[str, Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]] = {
    "nothing": lambda noise, passed, years: noise,
    "a curved warming": lambda noise, passed, years: noise + 5 * passed**3,
    "a step-like shift": lambda noise, passed, years: noise + np.tanh(20 * (passed - 0.6)),
    "a drifting season": lambda noise, passed, years: (
        noise + (4 + 2 * passed) * np.sin(2 * np.pi * (years + 0.08 * passed))
    ),
    "a sharp spring bloom": lambda noise, passed, years: np.exp(0.4 * noise + 3 * _bloom(years)),
}


def _false_links(red_noises: Series) -> int:
    links = discover(prepared(red_noises), Settings()).links()
    return sum(link.source != link.target or link.lag > 1 for link in links)


def shared_signals(setup: Setup) -> Iterator[Finding]:
    time = axis_of(months(60))
    passed, years = np.linspace(0, 1, len(time))[:, None], time.days[:, None] / time.year_days
    for name, with_signal in _SHARED.items():
        counts = []
        for repeat in range(setup.size(12, 200)):
            random = setup.random(name, repeat)
            values = with_signal(red_noise(random, len(time), 5), passed, years)
            counts.append(_false_links(Series("", tuple("abcde"), values, time)))
        claim = f"False links a graph: five red-noise series of 720 months that share {name}"
        yield Finding(claim, sum(counts) / len(counts), most=setup.size(1.5, 1))


def numbered_steps(setup: Setup) -> Iterator[Finding]:
    """Without dates, a shared season must be found in the values, and none where there is none."""
    for name, steps, period in (("240 months", 240, 12), ("2,500 days", 2500, 365.25)):
        time, counts = TimeAxis.undated(steps), []
        for repeat in range(setup.size(8, 100)):
            random = setup.random(name, repeat)
            season = np.sin(2 * np.pi * (time.days[:, None] / period + random.random(5)))
            series = Series("", tuple("abcde"), red_noise(random, steps, 5) + 2 * season, time)
            counts.append(_false_links(series))
        claim = f"False links a graph: five red-noise series of {name}, with seasons and no dates"
        yield Finding(claim, sum(counts) / len(counts), most=setup.size(2, 1))
    years, repeats = TimeAxis.undated(165), range(setup.size(100, 1000))
    noises = (red_noise(setup.random("years", repeat), len(years), 7) for repeat in repeats)
    found = sum(with_seasons(years, noise[None]).is_dated for noise in noises) / len(repeats)
    yield Finding(
        "Seasons found in seven red-noise series of 165 years", found, most=0.02, style=".1%"
    )


def own_past(setup: Setup) -> Iterator[Finding]:
    """Every fitted term lowers the autocorrelation, and that could pass for a link."""
    records = {
        "500 years": TimeAxis.undated(500),
        "1,100 days": TimeAxis(np.arange(1100.0), "standard"),
    }
    for name, time in records.items():
        for colour, persistence in (("white", 0.0), ("red", 0.6)):
            counts = []
            for repeat in range(setup.size(10, 200)):
                values = red_noise(
                    setup.random(name, colour, repeat), len(time), 5, persistence=persistence
                )
                graph = discover(prepared(Series("", tuple("abcde"), values, time)), Settings())
                counts.append(graph.presence.diagonal()[2 if persistence else 1 :].mean())
            claim = f"False self-links, of those tested at the 1% level: {colour} noise of {name}"
            yield Finding(
                claim, sum(counts) / len(counts), most=setup.size(0.05, 0.02), style=".1%"
            )


def recall(setup: Setup) -> Iterator[Finding]:
    records = {"240 months": axis_of(months(20)), "165 years": TimeAxis.undated(165)}
    for name, time in records.items():
        lost = true = 0
        for repeat in range(setup.size(15, 200)):
            series, links = random_process(5, len(time), 5, 3, setup.random(name, repeat))
            series = replace(series, time=time)
            raw, left = (score(discover(s, Settings()), links) for s in (series, prepared(series)))
            lost, true = lost + raw["correct"] - left["correct"], true + raw["true"]
        claim = f"Recall lost to the anomalies, against raw values: stationary series of {name}"
        yield Finding(claim, lost / true, most=setup.size(0.08, 0.05), style=".1%")


def unrelated_composites(setup: Setup) -> Iterator[Finding]:
    for days in (5, 8):
        time, random = axis_of(composites(10, days)), setup.random(days)
        years = time.days[:, None] / time.year_days
        values = 10 * np.sin(2 * np.pi * years) + 10 * _bloom(years)
        values = values + red_noise(random, len(time), setup.size(30, 200))
        left = anomalies(values, time, automatic_method(time))[0]
        pairs = np.corrcoef(left.T)[np.triu_indices(left.shape[1], 1)]
        claim = f"Median correlation of unrelated {days}-day composites with one season and bloom"
        yield Finding(claim, np.median(pairs), -0.05, 0.05, ".3f")


TRIALS = [shared_signals, numbered_steps, own_past, recall, unrelated_composites]

"""Yearly series from five imagined Earth-system models, with known causal links."""

import numpy as np
import pandas as pd

VARIABLES = ("nao", "gyre", "mixing", "inflow", "nutrient", "bloom")
YEARS = 500

# (source, target, lag): strength. At lag 0, a source comes before its target in VARIABLES.
_COMMON = {
    ("gyre", "gyre", 1): 0.5,
    ("mixing", "mixing", 1): 0.3,
    ("nutrient", "nutrient", 1): 0.35,
    ("bloom", "bloom", 1): 0.3,
    ("nao", "mixing", 0): 0.6,
    ("nao", "gyre", 2): 0.45,
    ("gyre", "inflow", 1): 0.5,
    ("mixing", "nutrient", 0): 0.6,
    ("inflow", "nutrient", 1): 0.35,
    ("nutrient", "bloom", 0): 0.55,
}
# Skua is the odd one out: its bloom is limited by light, so deep mixing weakens it.
MODELS = {
    "Fulmar": _COMMON,
    "Gannet": _COMMON | {("mixing", "nutrient", 0): 0.5},
    "Puffin": _COMMON | {("nao", "gyre", 2): 0, ("nao", "gyre", 3): 0.45},
    "Petrel": _COMMON | {("inflow", "nutrient", 1): 0},
    "Skua": _COMMON
    | {("nutrient", "bloom", 0): 0, ("mixing", "bloom", 0): -0.6, ("gyre", "inflow", 1): -0.5},
}
# Mean, spread and change per century, in each variable's usual unit.
_SCALES = np.array(
    [(0, 1, 0), (32, 2, -0.5), (260, 35, -9), (1.2, 0.2, 0), (11, 0.7, -0.3), (45, 4, -1.5)]
)


def model_series(random: np.random.Generator) -> pd.DataFrame:
    """A series table: `time`, `group` and a column per variable."""
    spin_up = 50
    tables = []
    for model, links in MODELS.items():
        values = random.standard_normal((spin_up + YEARS, len(VARIABLES)))
        terms = sorted(
            (VARIABLES.index(t), VARIABLES.index(s), lag, w) for (s, t, lag), w in links.items()
        )
        for year in range(5, len(values)):
            for target, source, lag, strength in terms:
                values[year, target] += strength * values[year - lag, source]
        mean, spread, change = _SCALES.T
        values = mean + spread * values[spin_up:] + np.outer(np.arange(YEARS) / 100, change)
        table = pd.DataFrame(values.round(4), columns=VARIABLES)
        table.insert(0, "group", model)
        table.insert(0, "time", 1601 + np.arange(YEARS))
        tables.append(table)
    return pd.concat(tables, ignore_index=True)


def true_links() -> pd.DataFrame:
    rows = [(model, *link, w) for model, links in MODELS.items() for link, w in links.items() if w]
    return pd.DataFrame(rows, columns=["group", "source", "target", "lag", "coefficient"])

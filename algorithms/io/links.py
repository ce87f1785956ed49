"""The links table, in which users keep causal graphs. Every release must read the earlier ones."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..causal.graph import (
    CONFLICTING,
    DIRECTED,
    REVERSED,
    UNORIENTED,
    CausalGraph,
    all_variables,
)
from ..columns import labels, require_numbers
from ..errors import InputError, listing
from ..memory import require_memory
from ..progress import SILENT, Progress
from ..translation import tr

_REQUIRED = ("source", "target", "lag", "strength", "link")
_BOOTSTRAP = ("frequency", "strength_low", "strength_high", "noise")


def links_table(graphs: Sequence[CausalGraph]) -> pd.DataFrame:
    """A row for every pair at every lag, so that variables and lags without links are kept."""
    tables = []
    for graph in graphs:
        pairs, names = graph.pairs(), np.array(graph.variables, object)
        columns = {
            "run": graph.run,
            "group": graph.group,
            "source": names[pairs[0]],
            "target": names[pairs[1]],
            "lag": pairs[2],
            "strength": graph.strength[pairs],
            "p_value": graph.p_value[pairs],
            "link": graph.marks[pairs],
            "significant": graph.marks[pairs] != "",
        }
        tables.append(pd.DataFrame(columns | {k: v[pairs] for k, v in graph.bootstrap.items()}))
    return pd.concat(tables, ignore_index=True)


def read_links(
    tables: Sequence[tuple[str, pd.DataFrame]], progress: Progress = SILENT
) -> list[CausalGraph]:
    """The graphs in links tables, each of which comes with its name."""
    graphs, partial = [], set()
    origin: dict[tuple[str, str], str] = {}
    parsed = [(name, _parsed(table, name, progress)) for name, table in tables]
    for name, table in _told_apart(parsed, progress):
        for (run, group), rows in table.groupby(["run", "group"], sort=False):
            progress.check()
            if (run, group) in origin:
                raise InputError(
                    tr(
                        "The group {group} is in both {first} and {second}, in the same run. Give "
                        "each table its own RUN in causal discovery, or the groups other names.",
                        group=group,
                        first=origin[run, group],
                        second=name,
                    )
                )
            origin[run, group] = name
            graphs.append(graph := _graph(rows, run, group, name))
            if len(rows) < len(graph.pairs()[0]):
                partial.add(graph)
                progress.warn(
                    tr(
                        "{table} does not list every pair. The others count as having no link.",
                        table=name,
                    )
                )
    return [_widened(graph, graphs) if graph in partial else graph for graph in graphs]


def _told_apart(
    tables: list[tuple[str, pd.DataFrame]], progress: Progress
) -> list[tuple[str, pd.DataFrame]]:
    """Where tables hold one group each, of the same name, name each group after its table.

    Discovery on a/series.csv and on b/series.csv gives two such tables.
    """
    groups = [set(zip(rows.run, rows.group, strict=True)) for _, rows in tables]
    renamed = []
    for (name, rows), own in zip(tables, groups, strict=True):
        if len(own) == 1 and groups.count(own) > 1:
            progress.inform(tr("The group of {table} is named after that table.", table=name))
            rows = rows.assign(group=name)
        renamed.append((name, rows))
    return renamed


def _parsed(table: pd.DataFrame, name: str, progress: Progress) -> pd.DataFrame:
    table = table.rename(columns=lambda field: field.strip().lower())
    if missing := [field for field in _REQUIRED if field not in table]:
        raise InputError(
            tr(
                "{table} is not a links table: it lacks the fields {fields}. Give the output of "
                "causal discovery.",
                table=name,
                fields=listing(missing),
            )
        )
    rows = pd.DataFrame(index=range(len(table)))
    for field in ("run", "group", "source", "target", "link"):
        rows[field] = labels(table, [field] if field in table else [], progress)
    for field in ("lag", "strength", "p_value", *_BOOTSTRAP):
        rows[field] = require_numbers(table[field], name) if field in table else np.nan
    if "significant" in table:
        is_struck = pd.Series(labels(table, ["significant"])).str.lower().isin(["0", "false"])
        rows.loc[is_struck, "link"] = ""
    rows = rows[(rows.source != "") | (rows.target != "")]
    if rows.empty:
        raise InputError(tr("{table} has no rows.", table=name))
    rows = rows.assign(group=rows.group.replace("", name))
    _check(rows, name)
    return rows


def _check(rows: pd.DataFrame, name: str) -> None:
    at_once = rows.lag == 0
    is_turned = at_once & (rows.source > rows.target)
    pairs = rows[["run", "group", "lag"]].assign(
        first=rows.source.mask(is_turned, rows.target),
        second=rows.target.mask(is_turned, rows.source),
    )
    is_undirected = at_once & rows.link.isin([UNORIENTED, CONFLICTING])
    faults = {
        tr("its source or target is blank"): (rows.source == "") | (rows.target == ""),
        tr("its lag is not a whole number from 0"): ~(rows.lag >= 0) | (rows.lag % 1 > 0),
        tr("its link must be --> or empty, or at lag 0 o-o or x-x"): ~(
            rows.link.isin(["", DIRECTED]) | is_undirected
        ),
        tr("it has a link without a strength"): (rows.link != "") & rows.strength.isna(),
        tr("it joins a variable to itself at lag 0"): at_once & (rows.source == rows.target),
        tr("it repeats an earlier pair of the same run and group"): pairs.duplicated(),
    }
    for fault, is_faulty in faults.items():
        if is_faulty.any():
            raise InputError(
                tr(
                    "Row {row} of {table} cannot be used: {fault}. Correct or remove it.",
                    row=is_faulty.idxmax() + 1,
                    table=name,
                    fault=fault,
                )
            )


def _graph(rows: pd.DataFrame, run: str, group: str, table_name: str) -> CausalGraph:
    codes, variables = pd.factorize(rows[["source", "target"]].to_numpy().ravel())
    shape = len(variables), len(variables), int(rows.lag.max()) + 1
    require_memory(100.0 * shape[0] ** 2 * shape[2], table_name, tr("Check its largest lag."))
    source, target, lag = codes[::2], codes[1::2], rows.lag.to_numpy(int)
    at_once = lag == 0

    def filled(values: np.ndarray, mirrored: np.ndarray, blank: str | float) -> np.ndarray:
        array = np.full(shape, blank, values.dtype)
        array[target[at_once], source[at_once], 0] = mirrored[at_once]
        array[source, target, lag] = values
        return array

    def numbers(field: str) -> np.ndarray:
        return filled(rows[field].to_numpy(), rows[field].to_numpy(), np.nan)

    links = rows.link.to_numpy().astype("U3")
    marks = filled(links, np.where(links == DIRECTED, REVERSED, links), "")
    bootstrap = {field: numbers(field) for field in _BOOTSTRAP} if rows.noise.notna().any() else {}
    return CausalGraph(
        group, tuple(variables), marks, numbers("strength"), numbers("p_value"), run, bootstrap
    )


def _widened(graph: CausalGraph, graphs: Sequence[CausalGraph]) -> CausalGraph:
    """A filtered table has lost its variables and lags without links: take those of the run."""
    run = [other for other in graphs if other.run == graph.run]
    return graph.on(all_variables(run), max(other.max_lag for other in run))

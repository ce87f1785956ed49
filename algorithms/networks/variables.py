"""The work on one variable, as plain data that can go to a cluster."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Protocol, TypeVar, cast

from .. import anomalies
from ..errors import InputError
from ..progress import Progress
from ..seamatrix import SeaMatrix
from ..translation import tr
from .correlation import Ranks, Standardised

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)


class Analysis(Protocol[Result_co]):
    def __call__(
        self, *, ranks: Ranks, progress: Progress, executor: Executor | None
    ) -> Result_co: ...


class ValueAnalysis(Protocol[Result_co]):
    def __call__(
        self, *, series: Standardised, progress: Progress, executor: Executor | None
    ) -> Result_co: ...


def anomalies_of(
    matrix: SeaMatrix,
    method: anomalies.Method,
    window: int,
    progress: Progress,
    executor: Executor | None = None,
    keep_unit: bool = False,
) -> SeaMatrix:
    """With a line in the log on what was done."""
    try:
        values, time = anomalies.anomalies(
            matrix.values, matrix.time, method, window, progress, executor, keep_unit
        )
    except InputError as error:
        raise InputError(f"{matrix.name}: {error}") from error
    first, last = matrix.time.span()
    progress.inform(
        tr(
            "{name}: {steps} steps from {first} to {last}, {cells} cells. Anomalies: {method}.",
            name=matrix.name,
            steps=len(matrix.time),
            first=first,
            last=last,
            cells=len(matrix.sea_cells),
            method=anomalies.describe(method),
        )
    )
    return replace(matrix, values=values, time=time)


@dataclass(eq=False)
class Variable:
    """`data` holds raw values, then anomalies, then ranks. Each frees the one before."""

    data: SeaMatrix | Ranks | Standardised
    method: anomalies.Method
    window: int

    def ranks(self, progress: Progress, executor: Executor | None = None) -> Ranks:
        if isinstance(self.data, SeaMatrix):
            removing, ranking = progress.split(1, 1)
            self.data = anomalies_of(self.data, self.method, self.window, removing, executor)
            self.data = Ranks.of(self.data, ranking, executor)
        return cast(Ranks, self.data)

    def standardised(self, progress: Progress, executor: Executor | None = None) -> Standardised:
        """Standardised values for Pearson's correlation, from anomalies in the variable's unit."""
        if isinstance(self.data, SeaMatrix):
            removing, scaling = progress.split(1, 1)
            self.data = anomalies_of(self.data, self.method, self.window, removing, executor, True)
            self.data = Standardised.of(self.data, scaling, executor)
        return cast(Standardised, self.data)


def analyse_variable(
    analysis: Analysis[Result], executor: Executor | None, variable: Variable, progress: Progress
) -> Result:
    """`executor` takes the pieces within the variable. None, on a worker, means its threads."""
    ranking, analysing = progress.split(1, 2)
    return analysis(ranks=variable.ranks(ranking, executor), progress=analysing, executor=executor)


def analyse_values(
    analysis: ValueAnalysis[Result],
    executor: Executor | None,
    variable: Variable,
    progress: Progress,
) -> Result:
    """As `analyse_variable`, on standardised values."""
    scaling, analysing = progress.split(1, 2)
    series = variable.standardised(scaling, executor)
    return analysis(series=series, progress=analysing, executor=executor)


def unchanged(series: Standardised, progress: Progress, executor: Executor | None) -> Standardised:
    """The `ValueAnalysis` for work that needs all the variables at once."""
    return series

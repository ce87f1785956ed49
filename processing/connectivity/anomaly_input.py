"""What the connectivity algorithms share: from the cube input to each variable's anomalies."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from ...algorithms.errors import InputError
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input
from ..algorithm import Definition
from ..parameters import advanced, number
from .variable_queue import VariableQueue

if TYPE_CHECKING:
    import numpy as np

    from ...algorithms.anomalies import Method
    from ...algorithms.io.cubes import Cube
    from ...algorithms.networks.correlation import Ranks
    from ...algorithms.seamatrix import SeaMatrix
    from ..run import Run

Result = TypeVar("Result")

MODULES = (*cube_input.CUBE_MODULES, "numba")
METHOD_SOURCE = tr("The method follows Higgs et al. (2024), doi:10.5194/bg-21-731-2024.")


def anomaly_parameters() -> Iterator[Definition]:
    yield from cube_input.file_parameters()
    yield cube_input.variables_parameter()
    yield cube_input.depth_parameter()
    yield from cube_input.extent_parameters()
    yield cube_input.anomaly_parameter(
        tr(
            "Seasons and trends make all cells correlate, so they are removed first. Automatic "
            "takes running scores for daily or finer data, the climatology for coarser data "
            "within the year, and the trend for yearly or undated steps."
        )
    )
    tooltip = tr(
        "Each value is standardised within this span around it: an even number of days, or of "
        "steps for data coarser than daily."
    )
    yield advanced(number("WINDOW", tr("Window of the running scores"), tooltip, 10, 2, 1000))
    tooltip = tr("Cells to leave out along the domain's edge, where a model follows its forcing.")
    yield advanced(number("MARGIN", tr("Margin (cells)"), tooltip, 0, 0, 1000))


class AnomalyInput:
    """Reads one variable at a time, so that memory does not grow with their number."""

    def __init__(self, run: "Run", progress: Progress) -> None:
        self._run = run
        cubes = cube_input.read_cubes(run, run.words("VARIABLES"), progress)
        self._source = cube_input.CubeInput.of(run, cubes)
        self.cubes, self.grid = cubes, self._source.grid
        self._used = 0
        if width := run.integer("MARGIN"):
            from ...algorithms.grids.masks import inside_margin

            if_none = tr("A MARGIN of {width} cells leaves nothing. Reduce it.", width=width)
            self.narrow_to(inside_margin(self.grid, width), if_none)

    def narrow_to(self, cells: "np.ndarray", if_none: str = "") -> None:
        """From now on, read only those of the present cells that are among `cells`."""
        import numpy as np

        if self._source.cells is not None:
            cells = np.intersect1d(cells, self._source.cells)
        if cells.size == 0:
            raise InputError(if_none)
        self._source = replace(self._source, cells=cells)

    def sea_matrix(self, cube: "Cube", progress: Progress) -> "SeaMatrix | None":
        """The raw values. None, with a warning, for an unusable variable that was not asked for."""
        from ...algorithms.networks.correlation import require_steps

        require_steps(cube.name, len(cube.time))
        matrix = self._source.sea_matrix(cube, progress)
        if len(matrix.sea_cells) < 2:
            self._leave_out(cube)
            return None
        self._used += 1
        if missing := cube.time.slots[-1] + 1 - len(matrix.time):
            progress.warn(
                tr(
                    "{name}: {count} steps are missing or empty, and count as gaps.",
                    name=cube.name,
                    count=missing,
                )
            )
        return matrix

    def method_for(self, matrix: "SeaMatrix") -> "Method":
        from ...algorithms.anomalies import automatic_method

        method = self._run.choice("ANOMALY", cube_input.ANOMALIES)
        return automatic_method(matrix.time) if method == "automatic" else method

    def anomalies(self, matrix: "SeaMatrix", progress: Progress) -> "SeaMatrix":
        from ...algorithms.networks.variables import anomalies_of

        run, method = self._run, self.method_for(matrix)
        return anomalies_of(matrix, method, run.integer("WINDOW"), progress, run.executor)

    def variables(
        self,
        progress: Progress,
        cluster: Executor | None = None,
        coarsen: "Callable[[SeaMatrix], SeaMatrix]" = lambda matrix: matrix,
    ) -> VariableQueue:
        """Files are always read here, so a cluster needs no access to them."""
        from ...algorithms.networks.variables import Variable

        def read(cube: "Cube", reading: Progress) -> Variable | None:
            if (matrix := self.sea_matrix(cube, reading)) is None:
                return None
            matrix = coarsen(matrix)
            return Variable(matrix, self.method_for(matrix), self._run.integer("WINDOW"))

        return VariableQueue(self.cubes, read, progress, self._run.executor, cluster)

    def analyse(
        self, analysis: "Callable[[Ranks, Progress], Result]", progress: Progress
    ) -> "list[Result]":
        """Apply `analysis` to each variable's ranked anomalies, on this machine."""
        variables = self.variables(progress)
        return list(variables.analyse(lambda ranks, progress, executor: analysis(ranks, progress)))

    def _leave_out(self, cube: "Cube") -> None:
        reason = tr(
            "{name} has no sea: no two cells vary in time and have values in half of the steps.",
            name=cube.name,
        )
        if self._run.words("VARIABLES") or (cube is self.cubes[-1] and not self._used):
            raise InputError(reason + " " + tr("Check the variable, DEPTH and MASK."))
        self._run.progress.warn(reason)

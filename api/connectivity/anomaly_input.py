"""What the connectivity functions share: from the gridded series to each variable's anomalies."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from ...algorithms.anomalies import Method, automatic_method
from ...algorithms.anomalies.removed import Removed
from ...algorithms.errors import InputError
from ...algorithms.grids.masks import inside_margin
from ...algorithms.io.cubes import Cube, labelled
from ...algorithms.networks.correlation import Standardised, require_steps
from ...algorithms.networks.time_scale import summarised, time_scale
from ...algorithms.networks.variables import Variable, anomalies_of
from ...algorithms.progress import Progress
from ...algorithms.seamatrix import SeaMatrix
from ...algorithms.translation import tr
from ..cube_input import CubeInput, read_cubes
from ..job import Job
from .keywords import AnomalyKeywords
from .network_input import NetworkInput
from .variable_queue import VariableQueue

if TYPE_CHECKING:
    from ...reports.layout import Report


class AnomalyInput:
    """Reads one variable at a time, so that memory does not grow with their number."""

    def __init__(self, given: AnomalyKeywords, job: Job, progress: Progress) -> None:
        self._given, self._job = given, job
        self.cubes = read_cubes(given, job, given.variables, progress)
        self._source = CubeInput.of(given, job, self.cubes, given.depth)
        self.grid = self._source.grid
        self._examples: dict[str, SeaMatrix] = {}
        if width := given.margin:
            if_none = tr("A MARGIN of {width} cells leaves nothing. Reduce it.", width=width)
            self.narrow_to(inside_margin(self.grid, width), if_none)

    def narrow_to(self, cells: np.ndarray, if_none: str = "") -> None:
        """From now on, read only those of the present cells that are among `cells`."""
        if self._source.cells is not None:
            cells = np.intersect1d(cells, self._source.cells)
        if cells.size == 0:
            raise InputError(if_none)
        self._source = replace(self._source, cells=cells)

    def sea_matrix(
        self, cube: Cube, progress: Progress, network: NetworkInput | None = None
    ) -> SeaMatrix | None:
        """The raw values. None, with a warning, for an unusable variable that was not asked for."""
        require_steps(cube.name, len(cube.time))
        found = self._source.coarsened(cube, network.block_size if network else 1, progress)
        if found.fine_cells < 2:
            self._leave_out(cube)
            return None
        matrix = network.nodes(found) if network else found.matrix
        self._examples[cube.name] = matrix.at_middle()
        if missing := cube.time.slots[-1] + 1 - len(matrix.time):
            progress.warn(
                tr(
                    "{name}: {count} steps are missing or empty, and count as gaps.",
                    name=cube.name,
                    count=missing,
                )
            )
        return matrix

    def method_for(self, matrix: SeaMatrix | Standardised) -> Method:
        method = self._given.anomaly
        return automatic_method(matrix.time) if method == "automatic" else method

    def anomalies(self, matrix: SeaMatrix, progress: Progress) -> SeaMatrix:
        """`matrix` may have been averaged onto other steps since it was read."""
        require_steps(matrix.name, len(matrix.time))
        method, self._examples[matrix.name] = self.method_for(matrix), matrix.at_middle()
        return anomalies_of(matrix, method, self._given.window, progress, self._job.executor)

    def variables(
        self,
        progress: Progress,
        cluster: Executor | None = None,
        network: NetworkInput | None = None,
    ) -> VariableQueue:
        """Files are always read here, so a cluster needs no access to them."""

        def read(cube: Cube, reading: Progress) -> Variable | None:
            if (matrix := self.sea_matrix(cube, reading, network)) is None:
                return None
            return Variable(matrix, self.method_for(matrix), self._given.window)

        return VariableQueue(self.cubes, read, progress, self._job.executor, cluster)

    def removed(self, keep_unit: bool = False) -> list[Removed]:
        """For each variable that has been read, one cell before and after."""
        units, window = {cube.name: cube.units for cube in self.cubes}, self._given.window
        return [
            Removed.from_sea(raw, self.method_for(raw), window, units[name], keep_unit)
            for name, raw in self._examples.items()
        ]

    def time_scale(self) -> str:
        """What the anomalies keep, of the variables that have been read."""
        scales = {
            name: time_scale(self.method_for(raw), raw.time, self._given.window)
            for name, raw in self._examples.items()
        }
        return summarised(scales)

    def with_time_scale(self, report: "Report") -> "Report":
        """For a report on lengths, which differ from one time scale to another."""
        sentence = tr("The lengths describe variations over {scale}.", scale=self.time_scale())
        return replace(report, summary=f"{report.summary} {sentence}")

    def with_removed(self, report: "Report", keep_unit: bool = False) -> "Report":
        """The report, with a last section on what the anomalies leave out."""
        from ...reports.removed import removed_section

        return replace(
            report, sections=[*report.sections, removed_section(self.removed(keep_unit))]
        )

    def labelled(
        self,
        name: str,
        values: np.ndarray | Sequence[np.ndarray],
        leading: Mapping[str, Any] | None = None,
        unit: str = "1",
        block_size: int = 1,
    ) -> xr.DataArray:
        """For a result. The values end in the cells of the grid, or in its blocks of that size."""
        attributes = {"units": unit}
        return labelled(
            self._source.common.cube,
            np.asarray(values),
            leading,
            name,
            attributes,
            block_size=block_size,
        )

    def _leave_out(self, cube: Cube) -> None:
        reason = tr(
            "{name} has no sea: no two cells vary in time and have values in half of the steps.",
            name=cube.name,
        )
        if self._given.variables or (cube is self.cubes[-1] and not self._examples):
            raise InputError(reason + " " + tr("Check the variable, DEPTH and MASK."))
        self._job.progress.warn(reason)

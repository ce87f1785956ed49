"""The variables of an index, which the user names or leaves to be recognised."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from ...algorithms.errors import InputError, listing
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from .. import cube_input

if TYPE_CHECKING:
    from ...algorithms.indices.variables import Role
    from ...algorithms.io.cubes import Cube
    from ..run import Run

MODULES = cube_input.CUBE_MODULES
METHOD_SOURCE = tr("The method follows Bénard et al. (2025), doi:10.5194/esd-16-1085-2025.")


class CubesByRole:
    """The cubes of a run, by the parameters that name them. An empty one is recognised."""

    def __init__(
        self, run: "Run", roles: "Mapping[str, Role]", progress: Progress, enough: bool = False
    ) -> None:
        """`enough` says that those which are named suffice, so that no others need be opened."""
        self._run, self._roles = run, roles
        named = [run.text(parameter) for parameter in roles if run.text(parameter)]
        only_named = enough or len(named) == len(roles)
        self.cubes = cube_input.read_whole_cubes(run, named if only_named else [], progress)

    def find(self, parameter: str) -> "Cube | None":
        from ...algorithms.indices.variables import recognise

        name = self._run.text(parameter)
        if not name:
            return recognise(self.cubes, self._roles[parameter])
        alike = [cube for cube in self.cubes if cube.name.lower() == name.lower()]
        if not alike:
            raise self._refusal(parameter, tr("There is no variable {name}.", name=name))
        return next((cube for cube in alike if cube.name == name), alike[0])

    def require(self, parameter: str, otherwise: "list[Cube] | None" = None) -> "Cube":
        """If none is recognised, the only one among `otherwise`, which by default is all.

        Unlike `cubes`, it is cut to the period.
        """
        rest = self.cubes if otherwise is None else otherwise
        cube = self.find(parameter) or (rest[0] if len(rest) == 1 else None)
        if cube is None:
            label = self._run.algorithm.parameterDefinition(parameter).description()
            raise self._refusal(parameter, tr("{label}: none is recognised.", label=label))
        cube = cube_input.in_period(self._run, cube)
        first, last = cube.time.span()
        self._run.progress.inform(
            tr(
                "{parameter} is {name}, from {first} to {last}. Steps: {steps}.",
                parameter=parameter,
                name=f"{cube.name} ({cube.units})" if cube.units else cube.name,
                steps=len(cube.time),
                first=first,
                last=last,
            )
        )
        return cube

    def _refusal(self, parameter: str, reason: str) -> InputError:
        return InputError(
            tr(
                "{reason} Add its files, or set {parameter} to one of: {names}.",
                reason=reason,
                parameter=parameter,
                names=listing((cube.name for cube in self.cubes), most=60),
            )
        )

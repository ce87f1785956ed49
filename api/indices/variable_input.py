"""The variables of an index, which the user names or leaves to be recognised."""

from collections.abc import Mapping

from ...algorithms.errors import InputError, listing
from ...algorithms.indices.variables import Role, recognise
from ...algorithms.io.cubes import Cube
from ...algorithms.progress import Progress
from ...algorithms.translation import tr
from ...algorithms.units import temperature_scale
from ..cube_input import read_whole_cubes
from ..cube_keywords import CubeKeywords
from ..job import Job


class CubesByRole:
    """The input's cubes, found by the keywords that name them. An unnamed one is recognised."""

    def __init__(
        self,
        given: CubeKeywords,
        job: Job,
        roles: Mapping[str, Role],
        progress: Progress,
        named_suffice: bool = False,
    ) -> None:
        """Only the named variables are opened if every role has one, or if `named_suffice`."""
        self._given, self._roles, self._progress = given, roles, job.progress
        named = [name for keyword in roles if (name := getattr(given, keyword))]
        only_named = named_suffice or len(named) == len(roles)
        self.cubes = read_whole_cubes(given, job, named if only_named else [], progress)

    def find(self, keyword: str) -> Cube | None:
        name = getattr(self._given, keyword)
        if not name:
            return recognise(self.cubes, self._roles[keyword])
        alike = [cube for cube in self.cubes if cube.name.lower() == name.lower()]
        if not alike:
            raise self._refusal(keyword, tr("There is no variable {name}.", name=name))
        return next((cube for cube in alike if cube.name == name), alike[0])

    def require(self, keyword: str, otherwise: list[Cube] | None = None) -> Cube:
        """The cube of a role, cut to the period.

        If none is recognised, it is the only one among `otherwise`, which by default is all.
        """
        cube = self.find(keyword) or self._only(keyword, otherwise)
        cube = cube.between(self._given.start, self._given.end)
        first, last = cube.time.span()
        self._progress.inform(
            tr(
                "{parameter} is {name}, from {first} to {last}. Steps: {steps}.",
                parameter=keyword.upper(),
                name=f"{cube.name} ({cube.units})" if cube.units else cube.name,
                steps=len(cube.time),
                first=first,
                last=last,
            )
        )
        return cube

    def _only(self, keyword: str, otherwise: list[Cube] | None) -> Cube:
        """A temperature never stands in: it is the commonest file to choose by mistake."""
        rest, label = self.cubes if otherwise is None else otherwise, self._roles[keyword].label
        if len(rest) != 1 or temperature_scale(rest[0].units):
            raise self._refusal(keyword, tr("{label}: none is recognised.", label=label))
        self._progress.warn(
            tr(
                "{label}: none is recognised, so {name} is taken. Check that it is the right one.",
                label=label,
                name=rest[0].name,
            )
        )
        return rest[0]

    def _refusal(self, keyword: str, reason: str) -> InputError:
        return InputError(
            tr(
                "{reason} Add its files, or set {parameter} to one of: {names}.",
                reason=reason,
                parameter=keyword.upper(),
                names=listing((cube.name for cube in self.cubes), most=60),
            )
        )

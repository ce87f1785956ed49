"""The lines of requirements.txt, and which of them this Python meets."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_LINE = re.compile(r"([\w-]+)>=([\d.]+)(?:,<([\d.]+))?")


@dataclass(frozen=True)
class Requirement:
    name: str
    lowest: str
    below: str = ""

    def __str__(self) -> str:
        return self.name + self.versions

    @property
    def versions(self) -> str:
        return f">={self.lowest}" + (f",<{self.below}" if self.below else "")

    @property
    def package(self) -> str:
        """As package managers spell it. `name` is the module's."""
        return self.name.replace("_", "-")

    def location(self) -> Path | None:
        """The file that an import would load, found without loading it."""
        spec = find_spec(self.name)
        # A bare folder of that name, as a failed uninstall leaves, has a spec but no origin.
        return Path(spec.origin) if spec and spec.origin else None

    def found_version(self) -> str:
        """Empty for a package that is missing, or that was built without a record of it."""
        try:
            version = metadata.version(self.name)
        except metadata.PackageNotFoundError:
            return ""
        return version if is_known(version) else ""

    def accepts(self, version: str) -> bool:
        """An unknown version gets the benefit of the doubt.

        >>> [Requirement("a", "1.9", "2").accepts(v) for v in ("1.8", "1.10.0rc1", "2.0")]
        [False, True, False]
        """
        if not version:
            return True
        is_too_new = bool(self.below) and _numbers(version) >= _numbers(self.below)
        return _numbers(version) >= _numbers(self.lowest) and not is_too_new


def is_known(version: str | None) -> bool:
    """A build that could not work out its version gives a zero.

    >>> [is_known(version) for version in ("0+unknown", "0.0.0", "0+untagged.1.g3a", "0.8")]
    [False, False, False, True]
    """
    return any(_numbers((version or "").partition("+")[0]))


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def _read(path: Path) -> tuple[Requirement, ...]:
    matches = map(_LINE.fullmatch, path.read_text(encoding="utf-8").splitlines())
    return tuple(Requirement(*match.groups("")) for match in matches if match)


REQUIREMENTS = _read(Path(__file__).parents[1] / "requirements.txt")
OPTIONAL = (Requirement("distributed", "2025.1"), Requirement("zarr", "2.18"))
"""The extras of pyproject.toml."""
PIP = Requirement("pip", "22.2")
"""The first version that can report what it would install."""


def providing(modules: Iterable[str]) -> list[Requirement]:
    """The requirements behind `modules`. One that requirements.txt lacks is a KeyError."""
    by_module = {requirement.name: requirement for requirement in REQUIREMENTS}
    return [by_module[module] for module in sorted(set(modules))]

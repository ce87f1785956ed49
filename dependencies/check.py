"""What a profile lacks, and who should supply each part."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from .folder import packages_folder
from .requirements import OPTIONAL, PIP, REQUIREMENTS, Requirement
from .systems import SHARED_LIBRARIES, Manager


@dataclass(frozen=True)
class Finding:
    requirement: Requirement
    is_present: bool
    is_in_profile: bool
    version: str

    @property
    def name(self) -> str:
        return self.requirement.name

    @property
    def is_met(self) -> bool:
        return self.is_present and self.requirement.accepts(self.version)

    @property
    def is_from_qgis(self) -> bool:
        return self.is_present and not self.is_in_profile


@dataclass(frozen=True)
class Check:
    findings: list[Finding]
    optional: list[Finding]
    pip: Finding
    manager: Manager | None

    @property
    def missing(self) -> list[Finding]:
        return [each for each in self.findings if not each.is_present]

    @property
    def unmet(self) -> list[Finding]:
        return [each for each in self.findings if not each.is_met]

    def installable(self) -> list[Finding]:
        """What an installation for the profile would put right. QGIS's own are never touched."""
        first = self.first_from_system()
        return [each for each in self.unmet if not each.is_from_qgis and each not in first]

    def first_from_system(self) -> list[Finding]:
        """What the system has to supply before anything can be installed for the profile."""
        lacking = [each for each in self.unmet if not each.is_from_qgis]
        is_distribution = self.manager is not None and self.manager.is_distribution
        shared = [each for each in lacking if is_distribution and each.name in SHARED_LIBRARIES]
        needs_pip = not self.pip.is_present and len(lacking) > len(shared)
        return [self.pip, *shared] if needs_pip else shared

    def system_command(self, also: Collection[str] = ()) -> str:
        """One command for all that the system should supply; empty if there is nothing.

        `also` names packages of which PyPI has no build for this QGIS.
        """
        if self.manager is None:
            return ""
        wanted = [each for each in self.findings if each.name in also]
        # A distribution is asked for no more than it must supply: its versions are often too old.
        if not self.manager.is_distribution:
            wanted += self.unmet
        supplied = [each for each in wanted if each.name in self.manager.offers]
        offered = [each.requirement for each in (*self.first_from_system(), *supplied)]
        return self.manager.command(list(dict.fromkeys(offered))) if offered else ""


def check_setup(profile: Path, manager: Manager | None) -> Check:
    """The requirements that are unmet come first."""
    folder = packages_folder(profile)

    def find(requirement: Requirement) -> Finding:
        location = requirement.location()
        is_in_profile = location is not None and location.is_relative_to(folder)
        version = requirement.found_version() if location else ""
        return Finding(requirement, location is not None, is_in_profile, version)

    findings = sorted(map(find, REQUIREMENTS), key=lambda finding: finding.is_met)
    return Check(findings, list(map(find, OPTIONAL)), find(PIP), manager)

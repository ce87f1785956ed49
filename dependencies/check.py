"""What a profile lacks, and who should supply each part."""

from dataclasses import dataclass
from pathlib import Path

from .folder import packages_folder
from .requirements import REQUIREMENTS, Requirement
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
    manager: Manager | None

    @property
    def missing(self) -> list[Finding]:
        return [each for each in self.findings if not each.is_present]

    @property
    def unmet(self) -> list[Finding]:
        return [each for each in self.findings if not each.is_met]

    def system_command(self) -> str:
        """Installs all that is unmet and that the system offers; empty if there is none."""
        if self.manager is None:
            return ""
        offered = [each.requirement for each in self.unmet if each.name in self.manager.offers]
        return self.manager.command(offered) if offered else ""

    def best_from_system(self) -> list[str]:
        """The missing packages that come from PyPI only if the user asks."""
        names = [each.name for each in self.missing if each.name in SHARED_LIBRARIES]
        return names if self.manager else []

    def installable(self, left_out: list[str]) -> list[str]:
        """What an installation for the profile would put right. QGIS's own are never touched."""
        return [e.name for e in self.unmet if not e.is_from_qgis and e.name not in left_out]


def check_setup(profile: Path, manager: Manager | None) -> Check:
    """The requirements that are unmet come first."""
    folder, findings = packages_folder(profile), []
    for requirement in REQUIREMENTS:
        location = requirement.location()
        is_in_profile = location is not None and location.is_relative_to(folder)
        version = requirement.found_version() if location else ""
        findings.append(Finding(requirement, location is not None, is_in_profile, version))
    return Check(sorted(findings, key=lambda finding: finding.is_met), manager)

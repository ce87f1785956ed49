"""Remembers that the trial crashed, so that no algorithm takes the user's own QGIS down."""

from pathlib import Path

from .requirements import REQUIREMENTS


def record_crash(profile: Path) -> None:
    _record(profile).parent.mkdir(parents=True, exist_ok=True)
    _record(profile).write_text(_packages_in_use(), encoding="utf-8")


def forget_crash(profile: Path) -> None:
    _record(profile).unlink(missing_ok=True)


def has_crashed(profile: Path) -> bool:
    """Whether the trial crashed with the present packages. Any change to them may mend it."""
    record = _record(profile)
    return record.is_file() and record.read_text(encoding="utf-8") == _packages_in_use()


def _record(profile: Path) -> Path:
    return profile / "python" / "shelfsea-crashed-with.txt"


def _packages_in_use() -> str:
    return "".join(f"{each.location()} {each.found_version()}\n" for each in REQUIREMENTS)

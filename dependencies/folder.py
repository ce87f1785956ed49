"""The folder of packages that belongs to one QGIS profile."""

import importlib
import sys
from importlib import metadata
from inspect import ismodule
from pathlib import Path

_NAME = "shelfsea-packages"


def packages_folder(profile: Path) -> Path:
    """Named for QGIS's Python and numpy, since compiled packages may not survive their update."""
    numpy = next(iter(metadata.distributions(name="numpy", path=qgis_path())), None)
    series = ".".join(numpy.version.split(".")[:2]) if numpy else "none"
    return profile / "python" / _NAME / f"{sys.implementation.cache_tag}-numpy-{series}"


def qgis_path() -> list[str]:
    """Where QGIS looks for packages of its own accord."""
    return [entry for entry in sys.path if entry and Path(entry).parent.name != _NAME]


def activate_packages(profile: Path) -> None:
    """The folder goes last on the path, so that it can never hide a package of QGIS's."""
    folder = packages_folder(profile)
    if folder.is_dir() and str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def is_loaded_from(folder: Path) -> bool:
    """Whether this Python has imported anything from the folder, which it cannot then forget."""
    files = (
        vars(module).get("__file__") for module in list(sys.modules.values()) if ismodule(module)
    )
    return any(isinstance(file, str) and Path(file).is_relative_to(folder) for file in files)

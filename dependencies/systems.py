"""How this QGIS was installed: where its Python is, and which packages its own manager offers."""

import os
import platform
import shlex
import shutil
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from .requirements import REQUIREMENTS, Requirement

SHARED_LIBRARIES = {"rasterio": "GDAL", "h5py": "HDF5", "pyproj": "PROJ", "shapely": "GEOS"}
"""Packages whose builds on PyPI bring a second copy of a library that QGIS has loaded."""


@dataclass(frozen=True)
class Manager:
    name: str
    offers: Collection[str]
    command: Callable[[Sequence[Requirement]], str]


def quoted(words: Sequence[str | Path]) -> str:
    """A command line for this platform's terminal."""
    if sys.platform == "win32":
        return " ".join(f'"{w}"' if set(str(w)) & set(" <>&|()^") else str(w) for w in words)
    return shlex.join(map(str, words))


def _osgeo4w(wanted: Sequence[Requirement]) -> str:
    # setup.bat runs the installer on the OSGeo4W tree that holds it.
    setup = Path(os.environ["OSGEO4W_ROOT"], "bin", "setup.bat")
    return quoted([setup, "-q", "-k", *(w for r in wanted for w in ("-P", f"python3-{r.name}"))])


def _conda(wanted: Sequence[Requirement]) -> str:
    names = {"matplotlib": "matplotlib-base"}
    packages = [names.get(each.name, each.name) + each.versions for each in wanted]
    tool = next(filter(shutil.which, ("micromamba", "mamba")), "conda")
    options = ["--prefix", sys.prefix, "--channel", "conda-forge", "--freeze-installed"]
    return quoted([tool, "install", *options, *packages])


def _apt(wanted: Sequence[Requirement]) -> str:
    # Unlike `install`, `satisfy` refuses a build that is too old.
    packages = [f"python3-{each.name} (>= {each.lowest})" for each in wanted]
    return quoted(["sudo", "apt", "satisfy", *packages])


def _dnf(wanted: Sequence[Requirement]) -> str:
    packages = [f"python3-{each.name} >= {each.lowest}" for each in wanted]
    return quoted(["sudo", "dnf", "install", *packages])


_IN_OSGEO4W = (
    "numpy",
    "scipy",
    "pandas",
    "matplotlib",
    "jinja2",
    "joblib",
    "numba",
)
OSGEO4W = Manager("OSGeo4W", (*SHARED_LIBRARIES, *_IN_OSGEO4W), _osgeo4w)
CONDA = Manager("conda-forge", {each.name for each in REQUIREMENTS} - {"tigramite"}, _conda)
# Stable Linux releases often have the other packages only in versions that are too old.
APT = Manager("apt", SHARED_LIBRARIES, _apt)
DNF = Manager("dnf", SHARED_LIBRARIES, _dnf)


def system_manager() -> Manager | None:
    """None where QGIS has no package manager, as in the macOS application or a Flatpak."""
    if Path(sys.prefix, "conda-meta").is_dir():
        return CONDA
    if "OSGEO4W_ROOT" in os.environ:
        return OSGEO4W
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        return None
    family = {release["ID"], *release.get("ID_LIKE", "").split()}
    return APT if family & {"debian", "ubuntu"} else DNF if "fedora" in family else None


def qgis_python() -> Path:
    """On Windows and macOS, `sys.executable` is QGIS itself, and would open another window."""
    running, prefix = Path(sys.executable), Path(sys.prefix)
    if running.name.lower().startswith("python"):
        return running
    versioned = prefix / "bin" / f"python{sys.version_info.major}.{sys.version_info.minor}"
    # The macOS application has a wrapper beside it, or in older builds a bin folder.
    others = (prefix / "python.exe", running.parent / "python", running.parent / "bin" / "python3")
    return next((path for path in (versioned, *others) if path.is_file()), versioned)

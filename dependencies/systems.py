"""How this QGIS was installed: where its Python is, and which packages its own manager offers."""

import os
import platform
import shlex
import shutil
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from .requirements import PIP, REQUIREMENTS, Requirement

SHARED_LIBRARIES = ("h5py", "pyogrio", "pyproj", "rasterio", "shapely")
"""Their builds on PyPI bring a second copy of HDF5, GDAL, PROJ or GEOS, which QGIS has loaded."""


@dataclass(frozen=True)
class Manager:
    name: str
    offers: Collection[str]
    command: Callable[[Sequence[Requirement]], str]
    is_distribution: bool = False
    """True for a Linux distribution's manager. Its command can run while QGIS is open. It has to
    supply SHARED_LIBRARIES, since PyPI's builds bind to QGIS's own libraries there, and fail."""


def quoted(words: Sequence[str | Path]) -> str:
    """A command line for this platform's terminal."""
    if sys.platform == "win32":
        return " ".join(f'"{w}"' if set(str(w)) & set(" <>&|()^") else str(w) for w in words)
    return shlex.join(map(str, words))


def _osgeo4w(wanted: Sequence[Requirement]) -> str:
    # setup.bat runs the installer on the OSGeo4W tree that holds it.
    setup = Path(os.environ["OSGEO4W_ROOT"], "bin", "setup.bat")
    return quoted([setup, "-q", "-k", *(w for r in wanted for w in ("-P", f"python3-{r.package}"))])


def _conda(wanted: Sequence[Requirement]) -> str:
    return _conda_command("install", "--prefix", sys.prefix, "--freeze-installed", wanted=wanted)


def conda_forge_route() -> str:
    """Makes and opens a second QGIS, whose packages are all built to work together."""
    wanted = [each for each in (PIP, *REQUIREMENTS) if each.name in CONDA.offers]
    create = _conda_command("create", "--name", "shelfsea", "qgis", wanted=wanted)
    return f"{create}\n{quoted([_conda_tool(), 'run', '--name', 'shelfsea', 'qgis'])}"


def _conda_command(*words: str, wanted: Sequence[Requirement]) -> str:
    # The full packages would bring a second Qt, or mapping libraries that are not used.
    ends = {"matplotlib": "-base", "geopandas": "-base"}
    packages = [each.package + ends.get(each.name, "") + each.versions for each in wanted]
    return quoted([_conda_tool(), *words, *packages, "--channel", "conda-forge"])


def _conda_tool() -> str:
    return next(filter(shutil.which, ("micromamba", "mamba")), "conda")


def _apt(wanted: Sequence[Requirement]) -> str:
    # Without OpenBLAS, Debian's numpy multiplies matrices about 30 times more slowly.
    packages = ["libopenblas0", *(f"python3-{each.package}" for each in wanted)]
    return quoted(["sudo", "apt", "install", "--no-install-recommends", *packages])


def _dnf(wanted: Sequence[Requirement]) -> str:
    return quoted(["sudo", "dnf", "install", *(f"python3-{each.package}" for each in wanted)])


_IN_OSGEO4W = (
    *("h5py", "jinja2", "joblib", "matplotlib", "numba", "numpy", "pandas", "pip"),
    *("pyproj", "rasterio", "scipy", "shapely"),
)
OSGEO4W = Manager("OSGeo4W", _IN_OSGEO4W, _osgeo4w)
_ALL_BUT_TIGRAMITE = {each.name for each in (PIP, *REQUIREMENTS)} - {"tigramite"}
CONDA = Manager("conda-forge", _ALL_BUT_TIGRAMITE, _conda)
APT = Manager("apt", _ALL_BUT_TIGRAMITE, _apt, is_distribution=True)
DNF = Manager("dnf", _ALL_BUT_TIGRAMITE, _dnf, is_distribution=True)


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

"""Fills a folder with packages from PyPI that fit those which this Python already has.

`pip install --target` alone would not do, since it ignores what is installed and brings its own
numpy. So pip first plans an ordinary installation with every present package held at its version,
and only the additions go into the folder.
"""

import json
import re
import subprocess  # nosec B404
import sys
import tempfile
from collections.abc import Collection, Sequence
from enum import IntEnum
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from .requirements import Requirement

_PIP_INSTALL = ("-m", "pip", "install", "--only-binary=:all:", "--no-input", "--progress-bar=off")
# Some Linux packages have versions that pip refuses to read as constraints.
_PLAIN_VERSION = re.compile(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?")
_TRIAL = """
import importlib, sys
sys.path.append(sys.argv[1])
for module in sys.argv[2:]:
    importlib.import_module(module)
"""


class Failure(IntEnum):
    """Exit codes, which the set-up check puts into words."""

    NO_PIP = 10
    PLAN = 11
    DOWNLOAD = 12
    TRIAL = 13
    FOLDER = 14


def install(folder: Path, wanted: Sequence[Requirement], left_out: Collection[str] = ()) -> None:
    """`folder` is replaced whole, and only once all that is wanted has loaded from it."""
    if not find_spec("pip"):
        fail(Failure.NO_PIP, "This Python has no pip.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix=".partial-", dir=folder.parent, ignore_cleanup_errors=True
    ) as name:
        scratch = Path(name)
        new = scratch / "new"
        new.mkdir()
        if pins := _plan([str(each) for each in wanted], left_out, scratch):
            _python(Failure.DOWNLOAD, *_PIP_INSTALL, "--no-deps", "--no-user", "-t", new, *pins)
        # h5netcdf cannot load until the system has supplied h5py.
        waiting = {"h5netcdf"} if "h5py" in left_out else set()
        modules = [each.name for each in wanted if each.name not in waiting]
        _python(Failure.TRIAL, "-c", _TRIAL, new, *modules)
        if folder.exists():
            folder.rename(scratch / "old")
        new.rename(folder)


def _plan(wanted: Sequence[str], left_out: Collection[str], scratch: Path) -> list[str]:
    """What pip would add to this Python, each as `name==version`."""
    present: dict[str, str] = {}
    for found in metadata.distributions():
        if found.name and found.version:
            present.setdefault(_canonical(found.name), found.version)
    held = [f"{name}=={at}" for name, at in present.items() if _PLAIN_VERSION.fullmatch(at)]
    constraints, report = scratch / "constraints.txt", scratch / "report.json"
    constraints.write_text("\n".join(held), encoding="utf-8")
    _python(
        Failure.PLAN, *_PIP_INSTALL, "--dry-run", "--report", report, "-c", constraints, *wanted
    )
    planned = [entry["metadata"] for entry in json.loads(report.read_bytes())["install"]]
    return [
        f"{package['name']}=={package['version']}"
        for package in planned
        if _canonical(package["name"]) not in {*present, *left_out}
    ]


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _python(failure: Failure, *arguments: str | Path) -> None:
    # This very Python, with no shell.
    if subprocess.call([sys.executable, *arguments]):  # noqa: S603  # nosec B603
        fail(failure, "Nothing was installed.")


def fail(failure: Failure, message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(failure)

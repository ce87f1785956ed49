"""Fills a folder with packages from PyPI that fit those which this Python already has.

`pip install --target` alone would not do, since it ignores what is installed and brings its own
numpy. So pip first plans an ordinary installation with every present package held at its version,
and only the additions go into the folder.
"""

import json
import re
import subprocess  # nosec B404
import sys
from collections.abc import Callable, Sequence
from importlib import metadata
from pathlib import Path

from ..algorithms.io.scratch import Scratch, clear_abandoned
from .failures import Cause, Failure
from .requirements import Requirement, is_known

_PIP_INSTALL = ("-m", "pip", "install", "--only-binary=:all:", "--no-input", "--progress-bar=off")
# Some Linux packages have versions that pip refuses to read as constraints.
_PLAIN_VERSION = re.compile(r"\d+(\.\d+)*((a|b|rc)\d+)?(\.post\d+)?(\.dev\d+)?(\+[a-z\d.]+)?")
# pip tells why a plan failed only in prose.
_HELD = re.compile(r"The user requested \(constraint\) ([\w.-]+)==(\S+)")
_DEPENDS = re.compile(r"^\s*([\w.-]+) \S+ depends on (([\w.-]+)[^;\n]*)", re.MULTILINE)
_UNMATCHED = re.compile(r"No matching distribution found for ([\w.-]+)")
_UNREACHED = re.compile(r"connection broken|Could not fetch URL")


def install(folder: Path, wanted: Sequence[Requirement], trial: Callable[[Path], None]) -> None:
    """`folder` is replaced whole, and only once `trial` has passed with its successor."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(folder.parent)
    if folder.exists():
        folder.rename(folder)  # Windows refuses this while QGIS has loaded packages from it.
    scratch = Scratch(folder.parent)
    try:
        pins = plan(wanted, scratch.path)
        if pins and not _pip("--no-deps", "--no-user", "--target", scratch.new, *pins)[0]:
            raise Failure(Cause.DOWNLOAD)
        trial(scratch.new)
        if folder.exists():
            scratch.old.mkdir()
            folder.rename(scratch.old / folder.name)
        scratch.new.rename(folder)
    finally:
        if not folder.exists() and (old := scratch.old / folder.name).exists():
            old.rename(folder)
        scratch.remove()


def plan(wanted: Sequence[Requirement], scratch: Path) -> list[str]:
    """What pip would add to this Python, each as `name==version`."""
    present: dict[str, str] = {}
    for found in metadata.distributions():
        if found.name and found.version:
            present.setdefault(_canonical(found.name), found.version)
    # pip may plan to replace a package of unknown version. That part of its plan is left out.
    held = [
        f"{name}=={version}"
        for name, version in present.items()
        if is_known(version) and _PLAIN_VERSION.fullmatch(version)
    ]
    constraints, report = scratch / "constraints.txt", scratch / "report.json"
    constraints.write_text("\n".join(held), encoding="utf-8")
    is_planned, said = _pip("--dry-run", "--report", report, "-c", constraints, *map(str, wanted))
    if not is_planned:
        raise _why_unplanned(said)
    planned = [entry["metadata"] for entry in json.loads(report.read_bytes())["install"]]
    return [
        f"{package['name']}=={package['version']}"
        for package in planned
        if _canonical(package["name"]) not in present
    ]


def _why_unplanned(said: str) -> Failure:
    held = {_canonical(name): version for name, version in _HELD.findall(said)}
    for package, needs, name in _DEPENDS.findall(said):  # The newest version comes first.
        if version := held.get(_canonical(name)):
            return Failure(Cause.CONFLICT, package, needs.strip(), f"{name} {version}")
    if _UNREACHED.search(said):
        return Failure(Cause.NO_INDEX)
    if unmatched := _UNMATCHED.search(said):
        return Failure(Cause.NO_BUILD, unmatched[1])
    return Failure(Cause.UNKNOWN)


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _pip(*arguments: str | Path) -> tuple[bool, str]:
    """Whether it succeeded, and what it said, which is also printed as it comes."""
    lines = []
    # This very Python, with no shell.
    with subprocess.Popen(  # noqa: S603  # nosec B603
        [sys.executable, *_PIP_INSTALL, *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as pip:
        try:
            for line in pip.stdout or ():
                print(line, end="", flush=True)
                lines.append(line)
            return pip.wait() == 0, "".join(lines)
        finally:
            pip.kill()

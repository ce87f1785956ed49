"""What the set-up check says: of the packages that it found, and of an installation that failed."""

from ...algorithms.translation import tr
from ...dependencies.check import Check
from ...dependencies.failures import Cause, Failure
from ...dependencies.systems import OSGEO4W, Manager, conda_forge_route

OPTIONAL_USES = {"distributed": tr("running on a cluster"), "zarr": tr("reading Zarr stores")}


def summary(check: Check, has_crashed: bool) -> str:
    if has_crashed:
        return tr("The trial crashed with these packages, so the algorithms are switched off.")
    if check.missing:
        return tr(
            "Missing Python packages: {count} of {total}. Algorithms that need them cannot run.",
            count=len(check.missing),
            total=len(check.findings),
        )
    if check.unmet:
        return tr(
            "Algorithms can run, but may fail with these versions of {names}. A package that "
            "came with QGIS is updated with QGIS or with the system.",
            names=", ".join(each.name for each in check.unmet),
        )
    return tr("Shelf Sea has all that it needs.")


def how_to_run_command(manager: Manager) -> str:
    if manager.is_distribution:
        return tr("Copy the command, run it in a terminal, then press Check Again.")
    place = tr("the OSGeo4W Shell") if manager is OSGEO4W else tr("a terminal")
    return tr(
        "Copy the command, close QGIS, run it in {place}, then open this check again.", place=place
    )


def explain(failure: Failure, check: Check) -> tuple[str, str]:
    """The cause with its remedy, and the command that the remedy speaks of, if any."""
    cause = _cause(failure)
    if failure.cause not in (Cause.NO_BUILD, Cause.CONFLICT, Cause.TRIAL, Cause.CRASH):
        return cause, ""
    # llvmlite is the part of numba that is built for each Python.
    package = "numba" if failure.package == "llvmlite" else failure.package.replace("-", "_")
    if check.manager and (command := check.system_command(also=[package])):
        remedy = tr("Take the builds from {manager} instead.", manager=check.manager.name)
        return f"{cause} {remedy} {how_to_run_command(check.manager)}", command
    remedy = tr(
        "Use QGIS from conda-forge instead, which can stand beside this one. Install Miniforge, "
        "run these commands in its terminal, and install Shelf Sea in the QGIS that opens."
    )
    return f"{cause} {remedy}", conda_forge_route()


def _cause(failure: Failure) -> str:
    causes = {
        Cause.SYSTEM_FIRST: tr(
            "Some packages must come from the system first. The log names them."
        ),
        Cause.NO_INDEX: tr("PyPI could not be reached. Check the connection and any proxy."),
        Cause.NO_BUILD: tr(
            "PyPI has no build of {package} for this QGIS's Python.", package=failure.package
        ),
        Cause.CONFLICT: tr(
            "No {package} on PyPI fits this QGIS: the newest needs {needs}, and QGIS has {has}.",
            package=failure.package,
            needs=failure.needs,
            has=failure.has,
        ),
        Cause.DOWNLOAD: tr("A download failed. Check the connection and the free disk space."),
        Cause.TRIAL: tr(
            "The packages do not work in this QGIS. The log shows the job that failed."
        ),
        Cause.CRASH: tr("The packages crashed the second QGIS in which they were tried."),
        Cause.FOLDER: tr(
            "The profile's folder of packages cannot be written, or is in use. Restart QGIS, and "
            "install before you run any algorithm."
        ),
        Cause.UNKNOWN: tr("The installer stopped unexpectedly. The log has the details."),
    }
    return tr("Nothing was installed. {cause}", cause=causes[failure.cause])

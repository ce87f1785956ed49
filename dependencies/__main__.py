"""`python -m shelfsea.dependencies PROFILE` installs what is missing for one QGIS profile, and
keeps it if a small job of each kind then runs.

The set-up check runs this with QGIS's own Python, and so can a user who has no desktop.
"""

import argparse
import signal
import sys
from functools import partial
from pathlib import Path

from .check import check_setup
from .crashes import forget_crash
from .failures import Cause, Failure
from .folder import activate_packages, packages_folder, qgis_path
from .install import install
from .requirements import OPTIONAL
from .systems import system_manager
from .trial import run_trial


def set_up(profile: Path, extras: list[str], qgis: Path | None) -> None:
    activate_packages(profile)
    check = check_setup(profile, system_manager())
    sys.path[:] = qgis_path()  # The new folder is planned without the one that it replaces.
    if first := check.first_from_system():
        print("First install these:", *(each.name for each in first), "\n" + check.system_command())
        raise Failure(Cause.SYSTEM_FIRST)
    chosen = [each for each in check.optional if each.name in extras or each.is_in_profile]
    if check.installable() or any(not each.is_present for each in chosen):
        wanted = [each.requirement for each in (*check.findings, *chosen) if not each.is_from_qgis]
        install(packages_folder(profile), wanted, partial(run_trial, qgis=qgis))
    else:
        run_trial(packages_folder(profile), qgis)
    forget_crash(profile)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m shelfsea.dependencies", description=__doc__)
    parser.add_argument("profile", type=Path, help="the folder of the QGIS profile")
    names = [each.name for each in OPTIONAL]
    parser.add_argument("--also", nargs="*", default=[], choices=names, help="optional packages")
    parser.add_argument("--qgis", type=Path, help="the desktop's program, to run the trial in")
    given = parser.parse_args()
    if not given.profile.is_dir():
        parser.error(f"{given.profile} is not a folder")
    # Leaving by an exception stops pip or the trial too, and clears the scratch folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        set_up(given.profile.absolute(), given.also, given.qgis)
    except OSError as error:
        sys.exit(f"{error}\n{Failure(Cause.FOLDER).as_line()}")
    except Failure as failure:
        sys.exit(failure.as_line())


if __name__ == "__main__":
    main()

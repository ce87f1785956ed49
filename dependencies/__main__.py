"""`python -m shelfsea.dependencies PROFILE` installs what is missing, for one QGIS profile.

The set-up check runs this with QGIS's own Python, and so can a user who has no desktop.
"""

import argparse
import signal
import sys
from pathlib import Path

from .folder import packages_folder
from .install import Failure, fail, install
from .requirements import REQUIREMENTS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m shelfsea.dependencies", description=__doc__)
    parser.add_argument("profile", type=Path, help="the folder of the QGIS profile")
    parser.add_argument("--without", nargs="*", default=[], help="packages to leave to the system")
    given = parser.parse_args()
    if not given.profile.is_dir():
        parser.error(f"{given.profile} is not a folder")
    wanted = [r for r in REQUIREMENTS if not r.location() and r.name not in given.without]
    if not wanted:
        print("There is nothing to install.")
        return
    # Leaving by an exception stops pip too, and clears the scratch folder.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        install(packages_folder(given.profile), wanted, given.without)
    except OSError as error:
        fail(Failure.FOLDER, str(error))


if __name__ == "__main__":
    main()

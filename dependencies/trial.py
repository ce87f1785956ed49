"""Tries a folder of packages in a second QGIS, where a crash costs the user nothing.

A plain Python would prove little. Inside QGIS, a package meets the libraries that QGIS has loaded,
and on macOS the rules of the application's signature. So the trial runs in QGIS's own program.
"""

import faulthandler
import importlib
import os
import signal
import subprocess  # nosec B404
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

from .failures import Cause, Failure

OFFLINE_SETTINGS = Path(__file__).with_name("offline.ini")
"""For a new QGIS profile, which would otherwise fetch news, fonts and the list of plugins."""

_PLUGIN = Path(__file__).parents[1]
_STARTED, _PASSED, _FAILED = "The trial has started.", "The trial passed.", "The trial failed."
_MOST_SECONDS = 1200


def run_trial(packages: Path, qgis: Path | None) -> None:
    """Raises `Failure`. `qgis` is the desktop's program; without it, this Python starts QGIS."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        script, log = home / "start.py", home / "log.txt"
        # QGIS may set its own search path, so the script restores ours.
        path = [*sys.path, str(_PLUGIN.parent), str(packages)]
        script.write_text(
            f"import sys\nsys.path += [each for each in {path!a} if each not in sys.path]\n"
            f"from {__name__} import inside_qgis\ninside_qgis({name!a})\n"
        )
        log.touch()
        command: list[str | Path] = [sys.executable, script]
        environment = os.environ | {"PROJ_NETWORK": "OFF"}
        if qgis:
            # On the real screen: Debian's desktop crashes without one, as it looks for OpenGL.
            command = [qgis, "--nologo", "--noversioncheck", "--noplugins", "--code", script]
            command += ["--profiles-path", home, "--globalsettingsfile", OFFLINE_SETTINGS]
        else:
            environment["QT_QPA_PLATFORM"] = "offscreen"
        said, has_ended = _follow(command, environment, log)
    if _PASSED not in said:
        has_crashed = has_ended and _STARTED in said and _FAILED not in said
        raise Failure(Cause.CRASH if has_crashed else Cause.TRIAL)


def _follow(command: list[str | Path], environment: dict[str, str], log: Path) -> tuple[str, bool]:
    """The log, which is also printed as it grows, and whether the process ended by itself."""
    said, deadline, has_ended = "", time.monotonic() + _MOST_SECONDS, False
    chatter = log.with_name("qgis.txt")
    with (
        chatter.open("wb") as output,
        subprocess.Popen(  # noqa: S603  # nosec B603
            command, env=environment, cwd=log.parent, stdout=output, stderr=output
        ) as process,
        log.open(encoding="utf-8", errors="replace") as lines,
    ):
        try:
            while not has_ended and time.monotonic() < deadline:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.2)
                    has_ended = True
                print(news := lines.read(), end="", flush=True)
                said += news
        finally:
            process.kill()
    if _PASSED not in said:
        print(chatter.read_text(errors="replace")[-2000:])
        print(f"QGIS ended with the code {process.returncode}.")
    return said, has_ended


def inside_qgis(home: str) -> None:
    """The second QGIS calls this, and never returns from it."""
    # To a file, since a desktop program on Windows has no standard output.
    with Path(home, "log.txt").open("a", encoding="utf-8", buffering=1) as log:
        sys.stdout = sys.stderr = log
        # QGIS's own handlers would open a crash report, and wait for someone to close it.
        faulthandler.disable()
        for fault in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL):
            signal.signal(fault, signal.SIG_DFL)
        faulthandler.enable(log)
        print(_STARTED)
        try:
            importlib.import_module("..processing.trial", __package__).run_jobs(Path(home))
        except BaseException:
            traceback.print_exc()
            print(_FAILED)
        else:
            print(_PASSED)
        os._exit(0)

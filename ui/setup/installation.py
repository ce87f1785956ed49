"""Runs the installer in a process of its own, so that QGIS stays in use."""

import os
import sys
from pathlib import Path

from qgis.PyQt.QtCore import QObject, QProcess, QProcessEnvironment, pyqtSignal

from ...algorithms.translation import tr
from ...dependencies.folder import qgis_path
from ...dependencies.install import Failure
from ...dependencies.systems import qgis_python, quoted

_PLUGIN = Path(__file__).parents[2]


def _arguments(profile: Path, left_out: list[str]) -> list[str]:
    without = ["--without", *left_out] if left_out else []
    return ["-m", f"{_PLUGIN.name}.dependencies", str(profile), *without]


def terminal_command(profile: Path, left_out: list[str]) -> str:
    """What `Installation` does, as two lines for a user to paste."""
    change_folder = ["cd", "/d"] if sys.platform == "win32" else ["cd"]
    lines: list[list[str | Path]] = [
        [*change_folder, _PLUGIN.parent],
        [qgis_python(), *_arguments(profile, left_out)],
    ]
    return "\n".join(quoted(line) for line in lines)


class Installation(QObject):
    printed = pyqtSignal(str)
    succeeded = pyqtSignal()
    failed = pyqtSignal(str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_cancelled = False
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.readyRead.connect(self._read)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._notice_error)

    @property
    def is_running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, profile: Path, left_out: list[str]) -> None:
        self._is_cancelled = False
        environment = QProcessEnvironment.systemEnvironment()
        # The installer must see just the packages that QGIS sees, less the folder it replaces.
        environment.insert("PYTHONPATH", os.pathsep.join([*qgis_path(), str(_PLUGIN.parent)]))
        environment.insert("PYTHONSAFEPATH", "1")
        environment.insert("PYTHONUNBUFFERED", "1")
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._process.setProcessEnvironment(environment)
        self._process.start(str(qgis_python()), _arguments(profile, left_out))

    def cancel(self) -> None:
        self._is_cancelled = True
        if sys.platform == "win32":
            # A console program there does not hear the polite request.
            self._process.kill()
        else:
            self._process.terminate()

    def _read(self) -> None:
        while self._process.canReadLine():
            self.printed.emit(bytes(self._process.readLine()).decode(errors="replace").rstrip())

    def _notice_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.failed.emit(tr("QGIS's Python could not be started: {path}", path=qgis_python()))

    def _finish(self, code: int, status: QProcess.ExitStatus) -> None:
        if code == 0 and status == QProcess.ExitStatus.NormalExit:
            self.succeeded.emit()
        elif self._is_cancelled:
            self.failed.emit(tr("Cancelled. Nothing was installed."))
        else:
            self.failed.emit(_explain(code))


def _explain(code: int) -> str:
    causes: dict[int, str] = {
        Failure.NO_PIP: tr(
            "QGIS's Python has no pip. Add the package python3-pip (in conda, pip), then try again."
        ),
        Failure.PLAN: tr(
            "PyPI could not be reached, or has no versions that fit QGIS's own packages. Check "
            "the connection and any proxy; the log has the details."
        ),
        Failure.DOWNLOAD: tr("A download failed. Check the connection and the free disk space."),
        Failure.TRIAL: tr("A new package does not load in this QGIS. The log names it."),
        Failure.FOLDER: tr(
            "The profile's folder of packages cannot be written, or is in use. Restart QGIS, and "
            "install before you run any algorithm."
        ),
    }
    cause = causes.get(code, tr("The installer stopped unexpectedly. The log has the details."))
    return tr("Nothing was installed. {cause}", cause=cause)

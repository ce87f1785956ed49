"""Runs the installer in a process of its own, so that QGIS stays in use."""

import os
import sys
from pathlib import Path

from qgis.PyQt.QtCore import QCoreApplication, QObject, QProcess, QProcessEnvironment, pyqtSignal

from ...algorithms.translation import tr
from ...dependencies.failures import Cause, Failure
from ...dependencies.folder import qgis_path
from ...dependencies.systems import qgis_python, quoted

_PLUGIN = Path(__file__).parents[2]


def _arguments(profile: Path, extras: list[str]) -> list[str]:
    also = ["--also", *extras] if extras else []
    qgis = ["--qgis", QCoreApplication.applicationFilePath()]
    return ["-m", f"{_PLUGIN.name}.dependencies", str(profile), *qgis, *also]


def terminal_command(profile: Path, extras: list[str]) -> str:
    """What `Installation` does, as two lines for a user to paste."""
    change_folder = ["cd", "/d"] if sys.platform == "win32" else ["cd"]
    lines: list[list[str | Path]] = [
        [*change_folder, _PLUGIN.parent],
        [qgis_python(), *_arguments(profile, extras)],
    ]
    return "\n".join(quoted(line) for line in lines)


class Installation(QObject):
    printed = pyqtSignal(str)
    succeeded = pyqtSignal()
    cancelled = pyqtSignal()
    failed = pyqtSignal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._is_cancelled, self._failure = False, Failure(Cause.UNKNOWN)
        self._process = QProcess(self)
        self._process.setProcessChannelMode(QProcess.ProcessChannelMode.MergedChannels)
        self._process.readyRead.connect(self._read)
        self._process.finished.connect(self._finish)
        self._process.errorOccurred.connect(self._notice_error)

    @property
    def is_running(self) -> bool:
        return self._process.state() != QProcess.ProcessState.NotRunning

    def start(self, profile: Path, extras: list[str]) -> None:
        self._is_cancelled, self._failure = False, Failure(Cause.UNKNOWN)
        environment = QProcessEnvironment.systemEnvironment()
        # The installer must see just the packages that QGIS sees, less the folder it replaces.
        environment.insert("PYTHONPATH", os.pathsep.join([*qgis_path(), str(_PLUGIN.parent)]))
        environment.insert("PYTHONSAFEPATH", "1")
        environment.insert("PYTHONUNBUFFERED", "1")
        environment.insert("PYTHONIOENCODING", "utf-8")
        self._process.setProcessEnvironment(environment)
        self._process.start(str(qgis_python()), _arguments(profile, extras))

    def cancel(self) -> None:
        self._is_cancelled = True
        if sys.platform == "win32":
            # A console program ignores `terminate`, and `kill` would leave its children running.
            QProcess.execute("taskkill", ["/T", "/F", "/PID", str(self._process.processId())])
            self._process.kill()
        else:
            self._process.terminate()

    def _read(self) -> None:
        while self._process.canReadLine():
            line = bytes(self._process.readLine()).decode(errors="replace").rstrip()
            if failure := Failure.from_line(line):
                self._failure = failure
            else:
                self.printed.emit(line)

    def _notice_error(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.printed.emit(tr("QGIS's Python could not be started: {path}", path=qgis_python()))
            self.failed.emit(self._failure)

    def _finish(self, code: int, status: QProcess.ExitStatus) -> None:
        if code == 0 and status == QProcess.ExitStatus.NormalExit:
            self.succeeded.emit()
        elif self._is_cancelled:
            self.cancelled.emit()
        else:
            self.failed.emit(self._failure)

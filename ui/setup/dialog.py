"""Plugins > Shelf Sea > Check Set-up: what is missing, and two ways to get it."""

from pathlib import Path

from qgis.core import QgsApplication
from qgis.PyQt.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QGroupBox,
    QHBoxLayout,
    QProgressBar,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from ...algorithms.translation import tr
from ...dependencies.check import Check, check_setup
from ...dependencies.folder import activate_packages
from ...dependencies.systems import OSGEO4W, SHARED_LIBRARIES, system_manager
from .installation import Installation, terminal_command
from .widgets import CommandBox, PackageList, paragraph, terminal_text


class SetupCheck(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Shelf Sea Set-up"))
        self.resize(780, 720)
        self._profile = Path(QgsApplication.qgisSettingsDirPath())
        self.installation = Installation(self)
        self.summary, self.outcome = paragraph(), paragraph()
        self.summary.setStyleSheet("font-weight: bold")
        self.packages = PackageList()
        self.log = terminal_text(6)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        again = buttons.addButton(tr("Check Again"), QDialogButtonBox.ButtonRole.ActionRole)
        self.system_part, self.profile_part = self._system_part(), self._profile_part()

        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(self.packages, stretch=1)
        for widget in (self.system_part, self.profile_part, self.outcome, self.log, buttons):
            layout.addWidget(widget)
        self.outcome.hide()
        self.log.hide()

        buttons.rejected.connect(self.reject)
        again.clicked.connect(self.check_again)
        self.installation.printed.connect(self.log.appendPlainText)
        self.installation.succeeded.connect(self._succeed)
        self.installation.failed.connect(self._conclude)

    def _system_part(self) -> QGroupBox:
        self._system_advice, self.system_command = paragraph(), CommandBox()
        part = QGroupBox()
        layout = QVBoxLayout(part)
        layout.addWidget(self._system_advice)
        layout.addWidget(self.system_command)
        return part

    def _profile_part(self) -> QGroupBox:
        self._profile_advice, self.profile_command = paragraph(), CommandBox()
        self.all_from_pypi = QCheckBox()
        self.all_from_pypi.toggled.connect(self._show_installer)
        self.install_button = QPushButton(tr("Install"))
        self.install_button.clicked.connect(self._install)
        self.cancel_button = QPushButton(tr("Cancel"))
        self.cancel_button.clicked.connect(self.installation.cancel)
        self._as_command = QCheckBox(tr("Show as a command"))
        self._as_command.toggled.connect(self.profile_command.setVisible)
        self._busy = QProgressBar()
        self._busy.setRange(0, 0)
        row = QHBoxLayout()
        for widget in (self.install_button, self.cancel_button, self._busy):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(self._as_command)

        part = QGroupBox(tr("From PyPI, for this profile"))
        layout = QVBoxLayout(part)
        layout.addWidget(self._profile_advice)
        layout.addWidget(self.all_from_pypi)
        layout.addLayout(row)
        layout.addWidget(self.profile_command)
        self.profile_command.hide()
        return part

    def check_again(self) -> None:
        activate_packages(self._profile)
        self.check = check_setup(self._profile, system_manager())
        self.summary.setText(_summary(self.check))
        self.packages.show_findings(self.check.findings)
        self._show_system_command()
        self._show_installer()

    def _show_system_command(self) -> None:
        command, manager = self.check.system_command(), self.check.manager
        self.system_part.setVisible(bool(command))
        self.system_command.text.setPlainText(command)
        if manager is None:
            return
        self.system_part.setTitle(tr("From {manager} (preferred)", manager=manager.name))
        place = tr("the OSGeo4W Shell") if manager is OSGEO4W else tr("a terminal")
        self._system_advice.setText(
            tr(
                "These builds share QGIS's own libraries. Copy the command, close QGIS, run it "
                "in {place}, then open this check again.",
                place=place,
            )
        )

    def _left_out(self) -> list[str]:
        return [] if self.all_from_pypi.isChecked() else self.check.best_from_system()

    def _show_installer(self) -> None:
        is_running, optional = self.installation.is_running, self.check.best_from_system()
        names = self.check.installable(self._left_out())
        self.profile_part.setVisible(bool(names or optional))
        self._profile_advice.setText(
            tr(
                "Installs {names} and what they need, in the background. It needs no "
                "administrator, and leaves QGIS's own packages as they are.",
                names=", ".join(names),
            )
            if names
            else tr("What is still missing is best installed with the command above.")
        )
        self.all_from_pypi.setText(
            tr(
                "I cannot run that command: take {names} too (a second copy of {libraries})",
                names=", ".join(optional),
                libraries=", ".join(SHARED_LIBRARIES[name] for name in optional),
            )
        )
        self.all_from_pypi.setVisible(bool(optional))
        self.all_from_pypi.setEnabled(not is_running)
        self.install_button.setEnabled(bool(names) and not is_running)
        self.cancel_button.setVisible(is_running)
        self._busy.setVisible(is_running)
        self.profile_command.text.setPlainText(terminal_command(self._profile, self._left_out()))

    def _install(self) -> None:
        self.outcome.hide()
        self.log.clear()
        self.log.show()
        self.installation.start(self._profile, self._left_out())
        self._show_installer()

    def _succeed(self) -> None:
        self.log.hide()
        # Python keeps the modules that it has loaded from the folder's earlier contents.
        is_replacement = any(each.is_in_profile for each in self.check.findings)
        self._conclude(tr("Installed. Restart QGIS.") if is_replacement else tr("Installed."))

    def _conclude(self, outcome: str) -> None:
        self.outcome.setText(outcome)
        self.outcome.show()
        self.check_again()
        self.show()


def _summary(check: Check) -> str:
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

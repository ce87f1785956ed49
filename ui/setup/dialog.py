"""Plugins > Shelf Sea > Check Set-up: what is missing, and how to get it."""

import sys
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
from ...dependencies.check import check_setup
from ...dependencies.crashes import has_crashed, record_crash
from ...dependencies.failures import Cause, Failure
from ...dependencies.folder import activate_packages, is_loaded_from, packages_folder
from ...dependencies.systems import system_manager
from . import advice
from .installation import Installation, terminal_command
from .widgets import CommandBox, PackageList, paragraph, terminal_text


class SetupCheck(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Shelf Sea Set-up"))
        self.resize(780, 720)
        self._profile = Path(QgsApplication.qgisSettingsDirPath())
        self._is_trial_only = False
        self.installation = Installation(self)
        self.summary, self.outcome = paragraph(), paragraph()
        for label in (self.summary, self.outcome):
            label.setStyleSheet("font-weight: bold")
        self.packages, self.remedy, self.log = PackageList(), CommandBox(), terminal_text(6)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        again = buttons.addButton(tr("Check Again"), QDialogButtonBox.ButtonRole.ActionRole)
        self.system_part = self._system_part()

        layout = QVBoxLayout(self)
        layout.addWidget(self.summary)
        layout.addWidget(self.packages, stretch=1)
        layout.addWidget(self.system_part)
        layout.addWidget(self._profile_part())
        for widget in (self.outcome, self.remedy, self.log):
            layout.addWidget(widget)
            widget.hide()
        layout.addWidget(buttons)

        buttons.rejected.connect(self.reject)
        again.clicked.connect(self.check_again)
        self.installation.printed.connect(self.log.appendPlainText)
        self.installation.succeeded.connect(self._succeed)
        self.installation.cancelled.connect(self._give_up)
        self.installation.failed.connect(self._fail)

    def _system_part(self) -> QGroupBox:
        self._system_advice, self.system_command = paragraph(), CommandBox()
        part = QGroupBox()
        layout = QVBoxLayout(part)
        layout.addWidget(self._system_advice)
        layout.addWidget(self.system_command)
        return part

    def _profile_part(self) -> QGroupBox:
        self._profile_advice, self.profile_command = paragraph(), CommandBox()
        self.extras = {
            name: QCheckBox(tr("Also install {name}, for {use}", name=name, use=use))
            for name, use in advice.OPTIONAL_USES.items()
        }
        self.install_button = QPushButton()
        self.install_button.clicked.connect(self._install)
        self.cancel_button = QPushButton(tr("Cancel"))
        self.cancel_button.clicked.connect(self.installation.cancel)
        as_command = QCheckBox(tr("Show as a command"))
        as_command.toggled.connect(self.profile_command.setVisible)
        self._busy = QProgressBar()
        self._busy.setRange(0, 0)
        row = QHBoxLayout()
        for widget in (self.install_button, self.cancel_button, self._busy):
            row.addWidget(widget)
        row.addStretch()
        row.addWidget(as_command)

        part = QGroupBox(tr("For this profile"))
        layout = QVBoxLayout(part)
        layout.addWidget(self._profile_advice)
        for box in self.extras.values():
            box.toggled.connect(self._show_installer)
            layout.addWidget(box)
        layout.addLayout(row)
        layout.addWidget(self.profile_command)
        self.profile_command.hide()
        return part

    def check_again(self) -> None:
        activate_packages(self._profile)
        self.check = check_setup(self._profile, system_manager())
        self.summary.setText(advice.summary(self.check, has_crashed(self._profile)))
        present = [each for each in self.check.optional if each.is_present]
        self.packages.show_findings([*self.check.findings, *present])
        for each in self.check.optional:
            self.extras[each.name].setVisible(not each.is_present)
        self._show_system_command()
        self._show_installer()

    def _show_system_command(self) -> None:
        command, manager = self.check.system_command(), self.check.manager
        self.system_part.setVisible(bool(command))
        self.system_command.show_command(command)
        if manager is None:
            return
        if self.check.first_from_system():
            title = tr("First, from {manager}", manager=manager.name)
            reason = tr("These packages must come from the same source as QGIS.")
        else:
            title = tr("From {manager} (optional)", manager=manager.name)
            reason = tr("These builds share QGIS's own libraries, and leave less to install below.")
        self.system_part.setTitle(title)
        self._system_advice.setText(f"{reason} {advice.how_to_run_command(manager)}")

    def _chosen_extras(self) -> list[str]:
        absent = [each.name for each in self.check.optional if not each.is_present]
        return [name for name in absent if self.extras[name].isChecked()]

    def _to_install(self) -> list[str]:
        return [each.name for each in self.check.installable()] + self._chosen_extras()

    def _show_installer(self) -> None:
        is_running, names = self.installation.is_running, self._to_install()
        first = [each.name for each in self.check.first_from_system()]
        if first:
            text = tr("This step comes once QGIS has {names}.", names=", ".join(first))
        elif names:
            text = tr(
                "Installs {names} from PyPI, then tries a small job of each kind in a second QGIS. "
                "It takes a few minutes, needs no administrator, and leaves QGIS's own packages as "
                "they are.",
                names=", ".join(names),
            )
        else:
            text = tr(
                "The trial runs a small job of each kind in a second QGIS, whose window shows for "
                "a moment. It also makes your first runs faster."
            )
        self._profile_advice.setText(text)
        self.install_button.setText(tr("Install") if names or first else tr("Run the Trial"))
        for control in (self.install_button, *self.extras.values()):
            control.setEnabled(not first and not is_running)
        self.cancel_button.setVisible(is_running)
        self._busy.setVisible(is_running)
        command = terminal_command(self._profile, self._chosen_extras())
        self.profile_command.text.setPlainText(command)

    def _install(self) -> None:
        self.outcome.hide()
        self.remedy.hide()
        self.log.clear()
        self.log.show()
        self._is_trial_only = not self._to_install()
        self.installation.start(self._profile, self._chosen_extras())
        self._show_installer()

    def _succeed(self) -> None:
        self.log.hide()
        if self._is_trial_only:
            self._conclude(tr("The trial passed."))
        elif is_loaded_from(packages_folder(self._profile)) or "xarray" in sys.modules:
            # xarray looks only once for the packages that it can read files with.
            self._conclude(tr("Installed, and the trial passed. Restart QGIS to use the packages."))
        else:
            self._conclude(tr("Installed, and the trial passed. Shelf Sea is ready to use."))

    def _give_up(self) -> None:
        self._conclude(tr("Cancelled. Nothing was installed."))

    def _fail(self, failure: Failure) -> None:
        # A folder that was there before has passed a trial of its own, and is still in place.
        is_suspect = self._is_trial_only or not packages_folder(self._profile).exists()
        if failure.cause is Cause.CRASH and is_suspect:
            record_crash(self._profile)
        outcome, command = advice.explain(failure, self.check)
        self.remedy.show_command(command)
        self._conclude(outcome)
        if command:
            self.system_part.hide()

    def _conclude(self, outcome: str) -> None:
        self.outcome.setText(outcome)
        self.outcome.show()
        self.check_again()
        self.show()

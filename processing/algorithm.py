"""What all Shelf Sea algorithms share. Modules import the heavy libraries only inside `execute`."""

import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from qgis.core import (  # type: ignore[attr-defined]
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputDefinition,
    QgsProcessingParameterDefinition,
)
from qgis.PyQt.QtGui import QIcon

from ..algorithms.errors import Cancelled, InputError
from ..algorithms.translation import tr
from ..api.function import keywords_of
from ..dependencies.crashes import has_crashed
from ..dependencies.requirements import Requirement, providing
from ..ui import ICON_PATH
from .layer_values import why_unopened, with_stand_ins
from .layers import LayerInputs
from .parameters import follow_keyword, with_defaults

if TYPE_CHECKING:
    from .run import Run

Definition = QgsProcessingParameterDefinition | QgsProcessingOutputDefinition


class Section(NamedTuple):
    id: str
    title: str


CONNECTIVITY = Section("connectivity", tr("Connectivity"))
INDICES = Section("indices", tr("Ocean indices"))
CAUSAL = Section("causal", tr("Causal comparison"))
EXAMPLES = Section("examples", tr("Examples"))
SEABED = Section("seabed", tr("Seabed"))

_ALWAYS_NEEDED = ("numpy", "scipy", "pandas", "threadpoolctl", "psutil", "matplotlib", "jinja2")


class Algorithm(QgsProcessingAlgorithm):
    """Subclasses set the attributes below, and write `declare` and `execute`."""

    key: ClassVar[str]
    function: ClassVar["staticmethod[..., Any]"]
    """Of the API. It does the work, and gives the parameters their defaults and limits."""
    title: ClassVar[str]
    section: ClassVar[Section]
    keywords: ClassVar[str]
    """Comma-separated, for the Toolbox's search."""
    manual: ClassVar[tuple[str, ...]]
    """Paragraphs of plain text. The first is the tooltip too."""
    needs: ClassVar[tuple[str, ...]] = ()
    """Modules to be found before it can run; requirements.txt must list their packages."""

    def declare(self) -> Iterable[Definition]:
        """The parameters and outputs, in the dialog's order."""
        raise NotImplementedError

    def execute(self, run: "Run") -> None:
        """Call the function through `run.call`, off the main thread, and hand over its layers."""
        raise NotImplementedError

    def name(self) -> str:
        return self.key

    def displayName(self) -> str:
        return self.title

    def groupId(self) -> str:
        return self.section.id

    def group(self) -> str:
        return self.section.title

    def tags(self) -> list[str]:
        return [keyword.strip() for keyword in self.keywords.split(",")]

    def icon(self) -> QIcon:
        return QIcon(ICON_PATH)

    def svgIconPath(self) -> str:
        return ICON_PATH

    def shortDescription(self) -> str:
        return self.manual[0]

    def shortHelpString(self) -> str:
        return help_text(self.manual)

    def createInstance(self) -> "Algorithm":
        return type(self)()

    def initAlgorithm(self, configuration: Any = None) -> None:
        for definition in self.declare():
            if isinstance(definition, QgsProcessingOutputDefinition):
                self.addOutput(definition)
                continue
            follow_keyword(definition, keywords_of(self.function)[definition.name().lower()])
            if definition.name() == "OUTPUT_REPORT":  # The Results Viewer lists it by its label.
                definition.setDescription(tr("Report: {algorithm}", algorithm=self.title))
            self.addParameter(definition)

    def canExecute(self) -> tuple[bool, str]:
        if has_crashed(Path(QgsApplication.qgisSettingsDirPath())):
            return False, tr(
                "These Python packages crashed a second QGIS in the set-up trial, and would crash "
                "this one. See Plugins > Shelf Sea > Check Set-up."
            )
        missing = [each.name for each in self._requirements() if not each.location()]
        return (False, _without(missing)) if missing else (True, "")

    def checkParameterValues(
        self, parameters: dict[Any, Any], context: QgsProcessingContext
    ) -> tuple[bool, str | None]:
        with _without_gdal_messages():
            parameters = with_stand_ins(self, with_defaults(self, parameters), context)
            is_acceptable, reason = super().checkParameterValues(parameters, context)
        if not is_acceptable:
            reason = why_unopened(self, parameters, context) or reason
        return is_acceptable, reason

    def prepareAlgorithm(
        self, parameters: dict[Any, Any], context: QgsProcessingContext, feedback: Any
    ) -> bool:
        self._layers: LayerInputs | InputError
        try:
            with _without_gdal_messages():
                self._layers = LayerInputs(self, with_defaults(self, parameters), context)
        except InputError as error:
            # Raised from here, its text would be replaced by "There were errors".
            self._layers = error
        return True

    def processAlgorithm(
        self, parameters: dict[Any, Any], context: QgsProcessingContext, feedback: Any
    ) -> dict[Any, Any]:
        can_execute, reason = self.canExecute()
        if not can_execute:
            raise QgsProcessingException(reason)
        from .run import Run

        feedback = feedback or QgsProcessingFeedback()
        self._warn_of_versions(feedback)
        try:
            if isinstance(self._layers, InputError):
                raise self._layers
            with Run(self, with_defaults(self, parameters), context, feedback, self._layers) as run:
                self._execute_on_python_thread(run)
                return run.deliver()
        except Cancelled:
            message = tr("Cancelled. Nothing was written.")
        except InputError as error:
            message = str(error)
        except ModuleNotFoundError as error:  # One that only some settings need.
            message = _without([str(error.name)])
        except MemoryError:
            message = tr("The machine ran out of memory. Try a smaller area or a shorter period.")
        except OSError as error:
            message = tr("A file could not be read or written: {reason}", reason=error)
        finally:
            del self._layers
        # Raised out here, so that QGIS shows the message without the chain of causes.
        raise QgsProcessingException(message)

    def _requirements(self) -> list[Requirement]:
        return providing((*_ALWAYS_NEEDED, *self.needs))

    def _warn_of_versions(self, feedback: QgsProcessingFeedback) -> None:
        """No refusal, since a user often cannot update a package that came with QGIS."""
        for each in self._requirements():
            if not each.accepts(found := each.found_version()):
                feedback.pushWarning(
                    tr(
                        "Shelf Sea is written for {needed}, and QGIS has {found}. If this run "
                        "fails, open Plugins > Shelf Sea > Check Set-up.",
                        needed=each,
                        found=found,
                    )
                )

    def _execute_on_python_thread(self, run: "Run") -> None:
        """QGIS reuses its task threads, but Python forgets their thread-local data after each task.

        pyproj then follows a pointer to what was freed, and QGIS crashes on the second run.
        """
        if threading.current_thread() is threading.main_thread():
            self.execute(run)
            return
        with ThreadPoolExecutor(1) as own_thread:
            own_thread.submit(self.execute, run).result()


def help_text(paragraphs: Iterable[str]) -> str:
    return "\n".join(escape(paragraph, quote=False) for paragraph in paragraphs)


def _without_gdal_messages() -> AbstractContextManager[None]:
    """GDAL prints an error when QGIS opens a raster whose band is constant."""
    from osgeo import gdal

    return gdal.quiet_errors()


def _without(packages: list[str]) -> str:
    return tr(
        "This algorithm needs Python packages that QGIS does not have: {names}. To install "
        "them, open Plugins > Shelf Sea > Check Set-up in QGIS.",
        names=", ".join(packages),
    )

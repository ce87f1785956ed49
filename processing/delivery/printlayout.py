"""`shelfsea:printlayout`"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from qgis.core import Qgis, QgsProcessingContext

from ... import api
from ...algorithms.translation import tr
from ..algorithm import SEABED, Algorithm, Definition
from ..parameters import (
    SourceType,
    advanced,
    band,
    choice,
    features,
    file_output,
    raster,
    report_output,
    switch,
    text,
)
from ..seabed.mapping import model_parameter
from ..seabed.shared import MODULES

if TYPE_CHECKING:
    from ..run import Run

_PAGES = {"a4": "A4", "a3": "A3", "letter": tr("US Letter")}


class PrintLayout(Algorithm):
    key = "printlayout"
    function = staticmethod(api.print_layout)
    title = tr("Print layout of a seabed map")
    section = SEABED
    keywords = tr("pdf, print, layout, sheet, chart, legend, scale, graticule, client, export")
    needs = MODULES
    manual = (
        tr("Lays out a map for printing, adds the layout to the project, and exports it as a PDF."),
        tr(
            "The sheet has the map with its legend, scale and graticule. Give the model to add "
            "its samples, and its score with the method of validation. Give the raster of "
            "confidence, or of intervals, for an inset. To change anything, open the layout from "
            "Project > Layouts."
        ),
    )

    def flags(self) -> Any:
        """QGIS draws layouts on the main thread only."""
        return super().flags() | Qgis.ProcessingAlgorithmFlag.NoThreading

    def declare(self) -> Iterator[Definition]:
        yield raster("INPUT", tr("Map"), tr("A raster of classes or of values."))
        yield model_parameter(tr("The model that made the map, for its score and its samples."))
        yield raster("CONFIDENCE", tr("Confidence"), tr("For the inset of a map of classes."))
        tooltip = tr("For the inset of a map of values. It shows their width.")
        yield raster("INTERVALS", tr("95% intervals"), tooltip)
        yield text("TITLE", tr("Title"), tr("If not set, it says what is mapped."))
        tooltip = tr("For the foot of the sheet, such as the client and the sources.")
        yield text("NOTES", tr("Notes"), tooltip)
        yield choice("PAGE", tr("Paper"), tr("It lies whichever way gives the larger map."), _PAGES)
        tooltip = tr("Points to show in place of the model's samples.")
        yield advanced(features("SAMPLES", tr("Samples"), tooltip, SourceType.VectorPoint))
        yield band("BAND", tr("Band of the map"), tr("If not set, the first."))
        tooltip = tr("With its layers, in a group of their own. Switch it off for the PDF alone.")
        yield advanced(switch("ADD_TO_PROJECT", tr("Add the layout to the project"), tooltip))
        tooltip = tr("One page, at 300 dots per inch.")
        yield file_output("OUTPUT", tr("Printed map"), tooltip, tr("PDF files (*.pdf)"))
        yield report_output()

    def execute(self, run: "Run") -> None:
        from ...ui.print_layout import write_pdf

        self._found = found = run.call(api.print_layout, output=False)
        self._adds_to_project = run.recipe.values["ADD_TO_PROJECT"]
        write_pdf(found.sheet, found.page_mm, run.path("output"), run.destination("output"))

    def postProcessAlgorithm(self, context: QgsProcessingContext, feedback: Any) -> dict[Any, Any]:
        """QGIS calls this only once the outputs are in place."""
        from ...ui.print_layout import add_to_project

        if self._adds_to_project and (project := context.project()):
            name = add_to_project(self._found.sheet, self._found.page_mm, project)
            if feedback:
                feedback.pushInfo(tr("The layout is under Project > Layouts > {name}.", name=name))
        return {}

"""`api.print_layout`"""

from dataclasses import field
from os import PathLike
from typing import TYPE_CHECKING, Literal

from ...algorithms.translation import tr
from ..function import takes
from ..job import Job
from ..keywords import PdfOutput, RasterLike, ReportKeywords, TableLike
from ..result import Result

if TYPE_CHECKING:
    from ...algorithms.map_sheet import MapSheet
    from ...algorithms.sediment.trained import SeabedModel
    from ...reports.layout import Report
    from ..seabed.results import TrainResult


class _Keywords(ReportKeywords):
    """input: The map: a raster of classes or of values.
    model: The model that made the map. It gives the score and the samples' positions.
    confidence: A raster of confidence, for the inset.
    intervals: A raster of intervals, whose width is the inset if there is no confidence.
    samples: Points to show in place of the model's samples.
    title: By default, it says what is mapped.
    notes: Plain text for the foot of the sheet, such as the client and the sources.
    band: The band of the map, from 1.
    page: The size of the paper. In QGIS it lies whichever way gives the larger map.
    add_to_project: In QGIS, whether the layout is also added to the project.
    output: A PDF file. Without QGIS it holds a plainer drawing, with no scale bar.
    """

    input: RasterLike = field(kw_only=False)
    model: "str | PathLike[str] | TrainResult | SeabedModel | None" = None
    confidence: "RasterLike | None" = None
    intervals: "RasterLike | None" = None
    samples: "TableLike | None" = None
    title: str = ""
    notes: str = ""
    band: int | None = None
    page: Literal["a4", "a3", "letter"] = "a4"
    add_to_project: bool = True
    output: PdfOutput = True


class PrintLayoutResult(Result):
    """sheet: What the sheet shows: its `title`, `main` map, `inset`, `samples` and `score`.
    page_mm: The short and the long side of the paper.
    """

    sheet: "MapSheet"
    page_mm: tuple[float, float]


_PAGES_MM = {"a4": (210.0, 297.0), "a3": (297.0, 420.0), "letter": (215.9, 279.4)}


@takes(_Keywords)
def print_layout(given: _Keywords, job: Job) -> PrintLayoutResult:
    """Gather a map, its legend, its samples, its confidence and its score on one sheet."""
    from ...algorithms.map_sheet import MapSheet, view_of
    from ...reports.seabed_words import model_summary
    from ..seabed.mapping import model_from
    from .sheet_input import read_panels, sample_places

    model = None if given.model is None else model_from(given.model, job)
    doubt = given.intervals if given.confidence is None else given.confidence
    main, inset = read_panels(given.input, given.band or 1, doubt, job)
    sheet = MapSheet(
        title=given.title or tr("Seabed map: {subject}", subject=main.heading),
        main=main,
        inset=inset,
        view=view_of(main.overview),
        samples=sample_places(given.samples, model, main, job),
        score=model_summary(model) if model else "",
        notes=given.notes,
    )
    page_mm = _PAGES_MM[given.page]
    if given.output and (path := job.staged("output")):
        from ...reports.printlayout import sheet_pdf

        path.write_bytes(sheet_pdf(sheet, page_mm))

    def report() -> "Report":
        from ...reports.printlayout import sheet_report

        return sheet_report(sheet)

    return PrintLayoutResult(sheet=sheet, page_mm=page_mm, log=job.log(report))

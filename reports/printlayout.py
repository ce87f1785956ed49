"""A map sheet drawn without QGIS: as a report, and as a plain PDF."""

import textwrap

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from ..algorithms.map_sheet import MapSheet, Panel
from ..algorithms.sediment.places import Places
from ..algorithms.translation import tr
from .layout import Figure, Report, Section, pdf
from .maps import draw_classes, draw_values, panels_height
from .palettes import MAGMA_REVERSED, VIRIDIS, Palette, stretch

_MM_PER_INCH = 25.4
_LETTERS_PER_INCH = 14


def sheet_report(sheet: MapSheet) -> Report:
    figures = [_figure(sheet.main, sheet.samples)]
    figures += [_figure(sheet.inset, None)] if sheet.inset else []
    summary = sheet.score or tr("No model was given, so the sheet states no score.")
    blocks: list[Figure | str] = [*figures, *filter(None, [sheet.notes])]
    method = tr("The sheet shows the rasters as they are, and the score that the model holds.")
    return Report(sheet.title, summary, [Section(tr("Maps"), blocks)], method)


def sheet_pdf(sheet: MapSheet, page_mm: tuple[float, float]) -> bytes:
    width, height = (side / _MM_PER_INCH for side in page_mm)

    def draw(canvas: Canvas) -> None:
        canvas.get_layout_engine().set(rect=(0.06, 0.04, 0.88, 0.9))  # type: ignore[union-attr, call-arg]
        places = canvas.subplot_mosaic([["map", "map"], ["inset", "text"]], height_ratios=(3, 1))
        _draw(places["map"], sheet.main, sheet.samples)
        places["map"].set_title(textwrap.fill(sheet.title, 70), fontsize=14, pad=10)
        if sheet.inset:
            _draw(places["inset"], sheet.inset, None)
        else:
            places["inset"].set_axis_off()
        letters = round(0.36 * width * _LETTERS_PER_INCH)
        texts = (textwrap.fill(text, letters) for text in (sheet.score, sheet.notes) if text)
        places["text"].text(0.1, 1, "\n\n".join(texts), va="top", in_layout=False)
        places["text"].set_axis_off()

    return pdf(Figure(sheet.title, draw, height, width))


def ramp_of(panel: Panel) -> tuple[Palette, tuple[float, float]]:
    """The colours and the limits of a panel without classes."""
    return MAGMA_REVERSED if panel.is_error else VIRIDIS, stretch(panel.overview.image)


def _figure(panel: Panel, samples: Places | None) -> Figure:
    height = max(panels_height(panel.overview.frame), 0.17 * len(panel.classes) + 0.6)
    return Figure(panel.heading, lambda canvas: _draw(canvas.subplots(), panel, samples), height)


def _draw(axes: Axes, panel: Panel, samples: Places | None) -> None:
    frame, image = panel.overview.frame, panel.overview.image
    entries: list[tuple[Artist, str]] = [(Patch(color=c.colour), c.label) for c in panel.classes]
    if panel.classes:
        draw_classes(axes, frame, image, panel.classes)
    else:
        shown = draw_values(axes, frame, image, *ramp_of(panel))
        axes.figure.colorbar(shown, ax=axes, label=textwrap.fill(panel.heading, 30), shrink=0.7)
    if samples:
        dots = axes.scatter(samples.x, samples.y, 5, "black", edgecolors="white", linewidths=0.3)
        entries += [(dots, tr("Samples"))] if entries else []
    if entries:
        # With a space in front, since matplotlib drops a label that begins with an underscore.
        labels = [" " + textwrap.fill(label, 28) for _, label in entries]
        axes.legend([mark for mark, _ in entries], labels, loc=(1.02, 0), fontsize=7.5)

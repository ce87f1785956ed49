"""The layout that all reports share: a report is a list of sections of text, figures and tables."""

import base64
import io
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

import matplotlib
import pandas as pd
from jinja2 import Environment, StrictUndefined
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas

from ..algorithms.progress import SILENT, Progress
from ..algorithms.translation import catalogue, tr
from .canvas import ReportCanvas

_MOST_ROWS = 300
_STYLE: dict = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.use_mathtext": False,
    "axes.prop_cycle": "cycler(color=['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', "
    "'#56b4e9', '#000000'])",
    "legend.frameon": False,
    "text.parse_math": False,  # A $ in a user's name is text.
    "text.usetex": False,
}
# matplotlib's settings and font cache belong to the process, and two runs may report at once.
_drawing = threading.Lock()


@dataclass(frozen=True)
class Figure:
    """`draw` fills an empty matplotlib figure. The default width is that of a journal page."""

    caption: str
    draw: Callable[[Canvas], object]
    height_inches: float = 3.6
    width_inches: float = 7.0


@dataclass(frozen=True, eq=False)
class Table:
    """The frame's column names are the headings. Its index is not shown."""

    caption: str
    frame: pd.DataFrame


@dataclass(frozen=True)
class Section:
    """A string among the blocks is a paragraph of plain text."""

    heading: str
    blocks: Sequence[str | Figure | Table]


@dataclass(frozen=True)
class Report:
    """`summary` gives the main finding in a sentence or two; `source` cites the method."""

    title: str
    summary: str
    sections: Sequence[Section]
    source: str


def render(
    report: Report,
    settings: Sequence[tuple[str, str]] = (),
    choices: Sequence[str] = (),
    left_out: Sequence[str] = (),
    progress: Progress = SILENT,
) -> str:
    """The report as one HTML page that needs no other file."""

    def picture(figure: Figure) -> str:
        progress.check()
        return base64.b64encode(png(figure)).decode()

    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters.update(picture=picture, cell=_cell)
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        report=report,
        settings=settings,
        choices=choices,
        left_out=left_out,
        most_rows=_MOST_ROWS,
        words={
            "language": catalogue().info().get("language", "en"),
            "figure": tr("Figure"),
            "table": tr("Table"),
            "cut": tr("Only the first {count} rows are shown.", count=_MOST_ROWS),
            "left_out": tr("What was left out"),
            "nothing": tr("Nothing."),
            "settings": tr("Settings"),
            "method": tr("Made with Shelf Sea. Method:"),
        },
    )


def png(figure: Figure, dots_per_inch: int = 200) -> bytes:
    with _drawing, matplotlib.rc_context(_STYLE):
        size = figure.width_inches, figure.height_inches
        canvas = ReportCanvas(size, dots_per_inch, layout="compressed")
        figure.draw(canvas)
        picture = io.BytesIO()
        # Not savefig, which draws everything twice.
        FigureCanvasAgg(canvas).print_png(picture, pil_kwargs={"compress_level": 3})
    return picture.getvalue()


def pdf(figure: Figure) -> bytes:
    """One page of the figure's size."""
    with _drawing, matplotlib.rc_context(_STYLE):
        canvas = Canvas((figure.width_inches, figure.height_inches), 300, layout="constrained")
        figure.draw(canvas)
        page = io.BytesIO()
        canvas.savefig(page, format="pdf")
    return page.getvalue()


def _cell(value: object) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, Real) and abs(float(value)) >= 10_000:
        # A narrow space, since a comma would be a decimal mark to many readers.
        return f"{value:,.0f}".replace(",", "\N{NARROW NO-BREAK SPACE}")
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{value:.0f}" if abs(float(value)) >= 100 else f"{value:#.3g}".rstrip(".")
    return str(value)

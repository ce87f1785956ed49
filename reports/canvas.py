"""The matplotlib figure on which reports are drawn."""

from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.legend import Legend


class ReportCanvas(Figure):
    """Takes a legend `loc` such as "outside right upper" in matplotlib 3.6 too.

    Linux users often cannot update the matplotlib that came with QGIS.
    """

    def legend(self, *args: Any, **options: Any) -> Legend:
        words = str(options.get("loc")).split()
        if words[0] != "outside" or matplotlib.__version_info__ >= (3, 7):
            return super().legend(*args, **options)
        side, along = words[1:]
        is_beside = side in ("left", "right")
        options["loc"] = f"{along} {side}" if is_beside else f"{side} {along}"
        legend = super().legend(*args, **options)
        box = legend.get_window_extent(FigureCanvasAgg(self).get_renderer())
        box = box.transformed(self.transFigure.inverted())
        room = {
            "left": (box.x1, 0, 1 - box.x1, 1),
            "right": (0, 0, box.x0, 1),
            "lower": (0, box.y1, 1, 1 - box.y1),
            "upper": (0, 0, 1, box.y0),
        }
        engine: Any = self.get_layout_engine()
        engine.set(rect=room[side])
        return legend

"""Arranges a map sheet: the largest map that leaves room for the legend, inset and score."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from qgis.core import QgsLayoutSize, QgsPrintLayout, QgsProject

from ...algorithms.map_sheet import MapSheet, Panel
from ...algorithms.translation import tr
from ...reports.printlayout import ramp_of
from .graticule import add_graticule
from .items import FAINT_INK, Box, Key, Page, lines_of, text_height
from .layers import SheetLayers

# In mm on A4, and in points.
_A4_SHORT_SIDE, _MARGIN, _GAP = 210, 12, 6
_TICK_LABELS, _SCALE_STRIP = 4, 14
_NARROWEST_COLUMN, _WIDEST_COLUMN = 62, 90
_LEGEND_LINE, _ENTRY_GAP = 3.2, 1.4
_INSET_HEIGHTS = (90, 65, 50, 38)
_TITLE, _HEADING, _BODY, _FOOT = 16, 9, 8, 7


class _Block(NamedTuple):
    """A heading, with the height that its content wants at some width, and what draws that."""

    heading: str
    height: Callable[[float], float]
    draw: Callable[[Page, Box], None]

    def heading_height(self, width: float) -> float:
        return text_height(self.heading, _HEADING * 1.1, width) + 1

    def full_height(self, width: float) -> float:
        return self.heading_height(width) + self.height(width)


@dataclass(frozen=True)
class _Plan:
    width: float
    height: float
    title: Box
    map: Box
    blocks: list[tuple[_Block, Box]]
    is_cramped: bool
    foot: Box


def build_layout(
    sheet: MapSheet, layers: SheetLayers, page_mm: tuple[float, float], project: QgsProject
) -> QgsPrintLayout:
    zoom = page_mm[0] / _A4_SHORT_SIDE
    short, long = (side / zoom for side in page_mm)
    foot = "\n".join(filter(None, [sheet.notes, _origin(sheet)]))
    plans = [
        _plan(sheet, _blocks(sheet, layers, inset_height), foot, *size, is_beside)
        for inset_height in _INSET_HEIGHTS
        for size in ((long, short), (short, long))
        for is_beside in (True, False)
    ]
    plan = max(plans, key=lambda plan: (not plan.is_cramped, plan.map.width))
    if plan.is_cramped:
        plan = plans[-2]  # Upright, with the tallest column.

    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize(
        QgsLayoutSize(zoom * plan.width, zoom * plan.height)
    )
    page = Page(layout, zoom)
    page.label("title", sheet.title, plan.title, page.font(_TITLE, True))
    shown = [layer for layer in (layers.samples, layers.main) if layer is not None]
    main = page.map("map", shown, sheet.view, plan.map)
    layout.setReferenceMap(main)
    add_graticule(page, main, sheet.view.crs)
    left, top, width, height = plan.map
    if not sheet.view.is_in_degrees:
        page.scale_bar(main, Box(left, top + height + 7, min(0.8 * width, 70), 6))
    for block, box in plan.blocks:
        used = block.heading_height(box.width)
        page.label("heading", block.heading, box._replace(height=used), page.font(_HEADING, True))
        block.draw(page, box._replace(top=box.top + used, height=box.height - used))
    page.label("notes", foot, plan.foot, page.font(_FOOT, colour=FAINT_INK))
    return layout


def _origin(sheet: MapSheet) -> str:
    credit = tr("Pale grey is not mapped. Not for navigation. Made with Shelf Sea.")
    return f"{sheet.view.description} {credit}"


def _plan(
    sheet: MapSheet, blocks: list[_Block], foot: str, width: float, height: float, is_beside: bool
) -> _Plan:
    """With the blocks in a column beside the map, or in a row under it."""
    inner = width - 2 * _MARGIN
    title = Box(_MARGIN, _MARGIN, inner, text_height(sheet.title, _TITLE * 1.1, inner))
    foot_height = min(text_height(foot, _FOOT, inner), height / 4)
    bottom, top = height - _MARGIN - foot_height, _MARGIN + min(title.height, height / 4) + 3
    left, room = _MARGIN + _TICK_LABELS, bottom - top - 3
    if is_beside:
        shared = inner - _TICK_LABELS - _GAP
        box = _fitted(sheet, Box(left, top, shared - _NARROWEST_COLUMN, room - _SCALE_STRIP))
        column = min(shared - box.width, _WIDEST_COLUMN)
        heights = [block.full_height(column) for block in blocks]
        excess = sum(heights) + _GAP * (len(blocks) - 1) - room
        heights[0] -= min(max(excess, 0), heights[0] / 2)  # The legend gives way.
        tops = accumulate((own + _GAP for own in heights), initial=top)
        x = left + box.width + _GAP
        places = [Box(x, y, column, own) for y, own in zip(tops, heights, strict=False)]
    else:
        column = (inner - _TICK_LABELS - 2 * _GAP) / 3
        tallest = max(block.full_height(column) for block in blocks)
        row, excess = min(tallest, room / 2), tallest - room / 2
        box = _fitted(sheet, Box(left, top, inner - _TICK_LABELS, room - _SCALE_STRIP - 3 - row))
        y = top + box.height + _SCALE_STRIP + 3
        places = [Box(left + n * (column + _GAP), y, column, row) for n in range(len(blocks))]
    placed, notes = list(zip(blocks, places, strict=True)), Box(_MARGIN, bottom, inner, foot_height)
    return _Plan(width, height, title, box, placed, excess > 0, notes)


def _fitted(sheet: MapSheet, room: Box) -> Box:
    """The largest box of the map's shape. That of a thin strip is made wider."""
    west, south, east, north = sheet.view.bounds
    aspect = min(max((east - west) / (north - south), 1 / 4), 4)
    width = min(room.width, room.height * aspect)
    return room._replace(width=width, height=width / aspect)


def _blocks(sheet: MapSheet, layers: SheetLayers, inset_height: float) -> list[_Block]:
    entries = [_key(layers.main, sheet.main)]
    if sheet.samples:
        entries.append(Key(layers.samples, [tr("Samples ({count})", count=len(sheet.samples.x))]))
    blocks = [
        _Block(sheet.main.heading, partial(_legend_height, entries), partial(_legend, entries))
    ]
    if sheet.inset:
        key = [_key(layers.inset, sheet.inset)]

        def inset_box(room: Box) -> Box:
            return _fitted(sheet, room._replace(top=room.top + 1, height=inset_height))

        def height(width: float) -> float:
            return inset_box(Box(0, 0, width, 0)).height + 2 + _legend_height(key, width)

        def draw(page: Page, room: Box) -> None:
            box = inset_box(room)
            page.map("inset", [key[0].layer], sheet.view, box)
            used = box.height + 2
            _legend(key, page, room._replace(top=room.top + used, height=room.height - used))

        blocks.append(_Block(sheet.inset.heading, height, draw))
    if sheet.score:

        def write(page: Page, box: Box) -> None:
            page.label("score", sheet.score, box._replace(top=box.top + 1), page.font(_BODY))

        blocks.append(_Block(tr("Accuracy"), partial(text_height, sheet.score, _BODY), write))
    return blocks


def _key(layer: Any, panel: Panel) -> Key:
    """A ramp leaves out the extremes, so its ends may stand for values beyond them."""
    if panel.classes:
        return Key(layer, [entry.label for entry in panel.classes])
    (_, (low, high)), image = ramp_of(panel), panel.overview.image
    signs = "≤ " * bool((image < low).any()), "≥ " * bool((image > high).any())
    return Key(layer, [f"{signs[0]}{low:g}", f"{signs[1]}{high:g}"], is_ramp=True)


def _legend_height(entries: list[Key], width: float) -> float:
    labels = [label for key in entries for label in key.labels]
    lines = sum(len(lines_of(label, _BODY, width - 8)) for label in labels)
    return _ENTRY_GAP * len(labels) + _LEGEND_LINE * lines + 1


def _legend(entries: list[Key], page: Page, box: Box) -> None:
    page.legend("legend", entries, box, min(1, box.height / _legend_height(entries, box.width)))

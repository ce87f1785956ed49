"""The project's layers of files that a run replaces. They let go first, and then show the new data.

QGIS keeps a layer's file open. Windows then refuses to replace it, and elsewhere the layer would go
on showing the file that is gone.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

from qgis.core import QgsApplication, QgsProject, QgsProviderRegistry
from qgis.PyQt.QtCore import QObject, pyqtSignal, pyqtSlot

from ..algorithms.errors import InputError
from ..algorithms.translation import tr
from ..ui.layer_files import file_of
from ..ui.styles import KEEPS_STYLE
from .geopackages import Place
from .presentation import Presentation

# A script may keep the main thread waiting for this very run.
_SECONDS_FOR_MAIN_THREAD = 10


def place_of(provider: str, source: str) -> Place:
    parts = QgsProviderRegistry.instance().decodeUri(provider, source)
    place = Place.of(file_of(provider, source))
    return Place(place.path, parts.get("layerName") or place.layer)


def require_no_edits(places: Collection[Place], project: QgsProject | None) -> None:
    def check() -> None:
        for layer, _ in _layers_at(places, project):
            if layer.isEditable():
                raise InputError(
                    tr(
                        "The layer {name} is being edited, and an output would replace it. Stop "
                        "editing it, or choose another name.",
                        name=layer.name(),
                    )
                )

    if places:
        _on_main_thread(check)


@contextmanager
def released(
    successors: Mapping[Place, Presentation | None], project: QgsProject | None
) -> Iterator[None]:
    """Close the layers of these places while they are replaced. On success they get new styles."""
    closed: list[tuple[Any, str, str, Any, Presentation | None]] = []
    is_replaced = False

    def close() -> None:
        for layer, place in _layers_at(successors, project):
            if not layer.isEditable():
                source = _source_by_name(layer, place)
                closed.append((layer.project(), layer.id(), source, layer.crs(), successors[place]))
                if layer.providerType() == "ogr":
                    layer.reload()  # Else QGIS's pool of connections keeps the file open.
                layer.setDataSource("", layer.name(), layer.providerType())

    def reopen() -> None:
        for owner, identifier, source, crs, look in closed:
            if layer := owner.mapLayer(identifier):
                layer.setDataSource(source, layer.name(), layer.providerType())
                if (
                    is_replaced
                    and look
                    and layer.isValid()
                    and not layer.customProperty(KEEPS_STYLE)
                ):
                    look.renew(layer, place_of(layer.providerType(), source).path)
                else:
                    layer.setCrs(crs)
                layer.triggerRepaint()

    if not successors:
        yield
        return
    try:
        _on_main_thread(close)
        yield
        is_replaced = True
    finally:
        _on_main_thread(reopen)


def _layers_at(places: Collection[Place], project: QgsProject | None) -> list[tuple[Any, Place]]:
    """The loaded layers of these places. A script's context may have no project."""
    found = []
    for each in {project, QgsProject.instance()} - {None}:
        for layer in each.mapLayers().values():
            own = place_of(layer.providerType(), layer.source())
            same_file = [place for place in places if place.overlaps(Place(own.path))]
            matches = [place for place in same_file if place.overlaps(own.as_input())]
            # A variable of a NetCDF file has a look of its own, and the file as a whole has none.
            matches = [p for p in matches if p.is_in_package or p.layer in ("", own.layer)]
            if matches:
                found.append((layer, max(matches, key=lambda place: place.layer)))
    return found


def _source_by_name(layer: Any, place: Place) -> str:
    """Without a name, a source means a package's first layer. A replaced one becomes its last."""
    if not place.is_in_package:
        return layer.source()
    registry, provider = QgsProviderRegistry.instance(), layer.providerType()
    parts = registry.decodeUri(provider, layer.source())
    return registry.encodeUri(provider, parts | {"layerName": place.layer, "layerId": None})


def _on_main_thread(work: Callable[[], None]) -> None:
    """Wait for `work`, and raise what it raises. If the main thread is busy, it is done later."""
    outcome: Future[None] = Future()
    _main_thread().asked.emit(work, outcome)
    with suppress(TimeoutError):
        outcome.result(_SECONDS_FOR_MAIN_THREAD)


class _MainThread(QObject):
    asked = pyqtSignal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.moveToThread(QgsApplication.instance().thread())
        self.asked.connect(self._do)

    @pyqtSlot(object, object)
    def _do(self, work: Callable[[], None], outcome: Future[None]) -> None:
        try:
            work()
        except Exception as error:
            outcome.set_exception(error)
        else:
            outcome.set_result(None)


_main_thread = cache(_MainThread)

"""The fields that a dialog offers for a table."""

from functools import lru_cache
from typing import Any, NamedTuple

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingParameterDefinition,
    QgsProcessingParameters,
)

from ...algorithms.io.table_formats import split_layer_name
from ...algorithms.progress import SILENT
from ..table_files import TableFile, table_file

# The dialog waits while a file is read. A longer one keeps QGIS's names, if QGIS can open it.
_MOST_BYTES = 20e6


class Fields(NamedTuple):
    of_layer: list[str]
    """The fields' names in QGIS, which need no reading. Empty if QGIS cannot open the file."""
    file: TableFile | None

    @classmethod
    def of(
        cls, definition: QgsProcessingParameterDefinition, value: Any, context: QgsProcessingContext
    ) -> "Fields":
        source = getattr(value, "source", None)
        value = source.staticValue() if hasattr(source, "staticValue") else value
        layer = QgsProcessingParameters.parameterAsVectorLayer(definition, value, context)
        return cls([] if layer is None else layer.fields().names(), table_file(layer, value))

    def true_names(self) -> list[str]:
        """The fields' names as a run will read them."""
        if self.file is None:
            return self.of_layer
        status = split_layer_name(self.file.source)[0].stat()
        if self.of_layer and status.st_size > _MOST_BYTES:
            return self.of_layer
        return _names_in(self.file, status.st_mtime_ns)


@lru_cache(maxsize=8)
def _names_in(file: TableFile, _changed_at: int) -> list[str]:
    return file.read(SILENT).fields

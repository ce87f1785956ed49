"""The SCHEDULER parameter, which sends an algorithm's independent pieces to a Dask cluster."""

from qgis.core import QgsProcessingParameterString

from ..algorithms.translation import tr
from .parameters import advanced, text

SCHEDULER = "SCHEDULER"


def scheduler_parameter() -> QgsProcessingParameterString:
    tooltip = tr(
        "The address of a dask.distributed scheduler, such as tcp://host:8786. The data are then "
        "sent to its workers, which need Shelf Sea but not QGIS. Empty means this machine alone."
    )
    return advanced(text(SCHEDULER, tr("Dask scheduler"), tooltip))

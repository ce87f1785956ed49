"""The SCHEDULER parameter, which sends an algorithm's independent pieces to a Dask cluster."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingParameterString

from ..algorithms.errors import InputError
from ..algorithms.progress import Progress
from ..algorithms.translation import tr
from .parameters import advanced, text

if TYPE_CHECKING:
    from ..algorithms.cluster.executor import Cluster

SCHEDULER = "SCHEDULER"


def scheduler_parameter() -> QgsProcessingParameterString:
    tooltip = tr(
        "The address of a dask.distributed scheduler, such as tcp://host:8786. The data are then "
        "sent to its workers, which need Shelf Sea but not QGIS. Empty means this machine alone."
    )
    return advanced(text(SCHEDULER, tr("Dask scheduler"), tooltip))


def connect(address: str, progress: Progress) -> "Cluster":
    if not find_spec("distributed"):
        raise InputError(
            tr(
                "SCHEDULER needs the Python package distributed, which QGIS does not have. Install "
                "the version that the cluster runs, or leave SCHEDULER empty."
            )
        )
    from ..algorithms.cluster.executor import Cluster

    return Cluster(address, progress)

"""The report on anomalies."""

from collections.abc import Sequence

from ..algorithms.anomalies.removed import Removed
from ..algorithms.translation import tr
from .citations import HIGGS
from .layout import Report
from .removed import removed_section

_MOST_DRAWN = 8


def anomalies_report(names: Sequence[str], examples: Sequence[Removed]) -> Report:
    summary = tr("The file holds the anomalies of: {names}.", names=", ".join(names))
    return Report(tr("Anomalies"), summary, [removed_section(examples, _MOST_DRAWN)], HIGGS)

"""`api.sediment_train`"""

from ..function import takes
from ..job import Job
from .keywords import FractionKeywords, TrainKeywords
from .results import TrainResult


class _Keywords(TrainKeywords, FractionKeywords):
    pass


@takes(_Keywords)
def sediment_train(given: _Keywords, job: Job) -> TrainResult:
    """Learn mud, sand and gravel from samples and predictors, and validate the result."""
    from .target_input import read_fractions
    from .training import train

    table = job.table_from(given.input)
    return train(given, table, read_fractions(given, table, job.progress), job)

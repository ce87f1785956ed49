"""`api.property_train`"""

from ..function import takes
from ..job import Job
from .keywords import TrainKeywords
from .results import TrainResult


class _Keywords(TrainKeywords):
    """target: The field to learn. It is a class if it holds words, has only two whole values or is
    named in `categorical`. Otherwise it is a number.
    """

    target: str


@takes(_Keywords)
def property_train(given: _Keywords, job: Job) -> TrainResult:
    """Learn one number or class from samples and predictors, and validate the result."""
    from .target_input import read_property
    from .training import train

    table = job.table_from(given.input)
    target = read_property(given.target, given.categorical, table, job.progress)
    return train(given, table, target, job)

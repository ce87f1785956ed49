"""`api.example_data`"""

from dataclasses import field
from pathlib import Path
from tempfile import mkdtemp
from typing import Annotated

from ..algorithms.translation import tr
from .function import takes
from .job import Job
from .keywords import FolderOutput, Limits, SeedKeywords
from .result import Result, plain_report


class _Keywords(SeedKeywords):
    """size: The number of cells from west to east. The sea is always 620 km wide.
    output: The folder to fill. It is made if it does not exist, and other files in it are kept.
    """

    size: Annotated[int, Limits(30, 400)] = 100
    output: FolderOutput = field(default=True, kw_only=False)


class ExampleDataResult(Result):
    """folder: The path of the folder. Files whose names start with `true_` hold the answers."""

    folder: Path


@takes(_Keywords)
def example_data(given: _Keywords, job: Job) -> ExampleDataResult:
    """Make a synthetic shelf sea with known answers, on which to try every function."""
    from ..algorithms.io.example import write_example

    staged = job.staged("output")
    folder = job.destination("output") if staged else Path(mkdtemp(prefix="shelfsea-example-"))
    write_example(staged or folder, given.size, given.seed, job.progress)
    return ExampleDataResult(folder=folder, log=job.log(plain_report(tr("Example shelf sea"))))

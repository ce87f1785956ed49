"""`make bench-wide`: every algorithm, at a usual size and at ten times that."""

from ..command import chosen_with_folder
from .jobs import JOBS
from .timing import survey

with chosen_with_folder(__doc__, JOBS) as chosen:
    survey(*chosen)

"""`make bench`: Shelf Sea beside its peers."""

import sys

from . import accuracy, archives, causal, design, networks, sediment, terrain
from .command import chosen_with_folder
from .contest import run_contests

CONTESTS = [
    *archives.CONTESTS,
    *networks.CONTESTS,
    *design.CONTESTS,
    *causal.CONTESTS,
    *sediment.CONTESTS,
    *accuracy.CONTESTS,
    *terrain.CONTESTS,
]

with chosen_with_folder(__doc__, {contest.name: contest for contest in CONTESTS}) as chosen:
    passed = run_contests(*chosen)
sys.exit(0 if passed else 1)

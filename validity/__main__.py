"""`make validity`: runs the seeded trials, and fails if a target is missed."""

import argparse
import logging
import sys

from .runner import all_trials, print_table

trials = all_trials()
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("rows", nargs="*", help=f"the starts of names among: {', '.join(trials)}")
parser.add_argument("--seed", type=int, default=0, help="other seeds give fresh random data")
parser.add_argument("--small", action="store_true", help="the quick sizes of `make test`")
options = parser.parse_args()
for row in options.rows:
    if not any(name.startswith(row) for name in trials):
        parser.error(f"there is no trial {row}; choose from: {', '.join(trials)}")
logging.getLogger("shelfsea").setLevel(logging.ERROR)  # Warnings would break up the table.
starts = tuple(options.rows) or ""
chosen = {name: trial for name, trial in trials.items() if name.startswith(starts)}
sys.exit(0 if print_table(chosen, not options.small, options.seed) else 1)

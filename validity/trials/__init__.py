"""A module of trials for each area. Each lists its own in `TRIALS`."""

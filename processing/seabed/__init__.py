"""Seabed terrain and sediment."""

ALGORITHMS = ()

"""Null and power trials: what the methods find where nothing is there, and where something is."""

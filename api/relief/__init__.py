"""Measures of the seabed's shape and place."""

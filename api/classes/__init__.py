"""Sediment classes, and the comparison of class maps."""

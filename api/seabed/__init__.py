"""Seabed models: of sediment, and of any other property."""

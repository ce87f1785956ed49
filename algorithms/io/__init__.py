"""Cubes, rasters, tables and model files: the only part of `algorithms` that touches files."""

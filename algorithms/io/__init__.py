"""Cubes, rasters, tables and model files: the only science code that touches files."""

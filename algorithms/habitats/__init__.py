"""Habitat polygons from a raster of classes."""

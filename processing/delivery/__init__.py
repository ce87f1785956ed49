"""What is handed to a client: polygons, a printed map, and the next samples."""

from .habitatpolygons import HabitatPolygons
from .nextsamples import NextSamples
from .printlayout import PrintLayout

ALGORITHMS = (HabitatPolygons, PrintLayout, NextSamples)

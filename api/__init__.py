"""One function for each algorithm of the Toolbox. It needs no QGIS."""

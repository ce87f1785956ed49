"""The science of Shelf Sea. Nothing here imports QGIS or Qt."""

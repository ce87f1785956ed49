"""The files of layers."""

from qgis.core import QgsProviderRegistry


def file_of(provider: str, source: str) -> str:
    """The file behind a layer's source; empty if it has none."""
    if source.startswith("{"):  # GeoJSON itself, as in the samples of a print layout.
        return ""
    return QgsProviderRegistry.instance().decodeUri(provider, source).get("path") or ""

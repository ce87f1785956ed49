"""Layer styles: small objects that style a layer, on whichever thread owns that layer."""

from typing import Any, Protocol

KEEPS_STYLE = "shelfsea/keepsStyle"
"""The property of a layer that is not restyled when a run replaces its file."""


class Style(Protocol):
    def apply(self, layer: Any) -> None: ...

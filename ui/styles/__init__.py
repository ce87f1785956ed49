"""Layer styles: small objects that style a layer, on whichever thread owns that layer."""

from typing import Any, Protocol


class Style(Protocol):
    def apply(self, layer: Any) -> None: ...

"""Layer styles: small values that know how to dress a layer, on any thread that owns it."""

from typing import Any, Protocol


class Style(Protocol):
    def apply(self, layer: Any) -> None: ...

"""The names that the sediment reports share."""

from ..algorithms.sediment.logratios import LogRatios
from ..algorithms.translation import tr


def part_titles() -> dict[str, str]:
    return {"mud": tr("Mud"), "sand": tr("Sand"), "gravel": tr("Gravel")}


def ratio_titles(ratios: LogRatios) -> dict[str, str]:
    """Such as log(mud/gravel), by the ratio's name in tables and bands."""
    parts = {part: title.lower() for part, title in part_titles().items()}
    return {
        name: f"log({parts[numerator]}/{parts[ratios.denominator]})"
        for name, numerator in zip(ratios.names, ratios.numerators, strict=True)
    }


def validation_titles() -> dict[str, str]:
    return {"spatial": tr("Spatial blocks"), "test": tr("Random third"), "oob": tr("Out-of-bag")}

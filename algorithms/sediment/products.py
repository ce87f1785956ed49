"""The maps that a model can give."""

from enum import Enum, auto

import numpy as np

from .targets import ClassTarget, Fractions, Target

NOT_MAPPED = 255
"""Nodata in the area of applicability, where 0 means outside."""


class Product(Enum):
    FRACTIONS = auto()
    NUMBER = auto()
    CLASSES = auto()
    INTERVALS = auto()
    EUNIS = auto()
    FOLK = auto()
    PROBABILITIES = auto()
    CONFIDENCE = auto()
    APPLICABILITY = auto()
    DISSIMILARITY = auto()
    ROCK = auto()

    @property
    def blank(self) -> np.generic:
        """Its nodata, in its type."""
        if self in (Product.EUNIS, Product.FOLK, Product.CLASSES):
            return np.uint8(0)
        return np.uint8(NOT_MAPPED) if self is Product.APPLICABILITY else np.float32(np.nan)


def products_of(target: Target) -> tuple[Product, ...]:
    """The maps that describe the target itself, the main one first."""
    chances = Product.PROBABILITIES, Product.CONFIDENCE
    if isinstance(target, Fractions):
        return Product.FRACTIONS, Product.INTERVALS, Product.EUNIS, Product.FOLK, *chances
    if isinstance(target, ClassTarget):
        return Product.CLASSES, *chances
    return Product.NUMBER, Product.INTERVALS

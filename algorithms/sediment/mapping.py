"""Turns blocks of predictor values into blocks of maps."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np

from ..errors import InputError
from ..forest.predicting import predict_cells, tiles_per_piece
from ..learning.learners import Summariser
from ..learning.members import ModelInputs
from ..parallel import map_reporting, slices
from ..progress import SILENT, Progress
from ..translation import tr
from .estimates import Estimates, Estimator, Quantities
from .products import Product, products_of
from .samples import PARTS
from .schemes import DEFAULT_TRACE_PERCENT, EUNIS, ROCK_THRESHOLD, SIMPLIFIED_FOLK, Scheme
from .survey import encode
from .targets import Classification, ClassTarget, Fractions
from .trained import SeabedModel

_SIDE = 8
# Enough that sending a piece to a cluster takes far less time than mapping it.
_TILES_PER_PIECE = 256


Maps = dict[Product, np.ndarray]
"""Each is (bands, rows, columns)."""


@dataclass(frozen=True, eq=False)
class Mapper:
    """Makes `products`. On rock, class maps show it and the target's other maps are blank."""

    model: SeabedModel
    products: Collection[Product] = (Product.FRACTIONS,)
    estimator: Estimator = Estimator.EXPECTED
    folk: Scheme = SIMPLIFIED_FOLK
    trace_percent: float = DEFAULT_TRACE_PERCENT
    rock_threshold: float = ROCK_THRESHOLD

    def __post_init__(self) -> None:
        for predictor in self.model.predictors:
            if any(isinstance(category, str) for category in predictor.categories):
                raise InputError(
                    tr(
                        "The model's predictor {name} is text, which no raster can hold. Train it "
                        "on the raster's codes instead.",
                        name=predictor.name,
                    )
                )

    @property
    def schemes(self) -> dict[Product, Classification]:
        target = self.model.target
        if isinstance(target, Fractions):
            return {Product.EUNIS: EUNIS, Product.FOLK: self.folk}
        return {Product.CLASSES: target} if isinstance(target, ClassTarget) else {}

    def band_names(self, product: Product) -> list[str]:
        schemes, target = self.schemes.values(), self.model.target
        return {
            Product.FRACTIONS: list(PARTS),
            Product.NUMBER: [target.name],
            Product.CLASSES: [target.name],
            Product.INTERVALS: [
                f"{name}_{end}"
                for name in target.number_names
                for end in ("lower", "upper", "width")
            ],
            Product.FOLK: [self.folk.key],
            Product.PROBABILITIES: [name for scheme in schemes for name in _class_names(scheme)],
            Product.CONFIDENCE: [scheme.key for scheme in schemes],
        }.get(product, [product.name.lower()])

    def map_block(
        self,
        values: np.ndarray,
        is_rock: np.ndarray | None = None,
        progress: Progress = SILENT,
        executor: Executor | None = None,
    ) -> Maps:
        """`values` is (predictors, rows, columns); a cell that lacks one of them is not mapped.

        For a model that uses position, it has two more layers: those of `Plane.cells_km`.
        """
        (maps,) = self.map_blocks([(values, is_rock, progress)], progress, executor)
        return maps

    def map_blocks(
        self,
        blocks: Iterable[tuple[np.ndarray, np.ndarray | None, Progress]],
        progress: Progress = SILENT,
        executor: Executor | None = None,
    ) -> Iterator[Maps]:
        """Maps each block in turn. It reads ahead, so that all threads have work.

        A block is the arguments of `map_block`, with its own stretch of the progress bar.
        """
        waiting: deque[tuple[tuple[int, ...], list[np.ndarray], np.ndarray | None, Progress]]
        waiting = deque()
        work = partial(self._map_tiles, self._summariser)

        def pieces() -> Iterator[np.ndarray]:
            for values, is_rock, part in blocks:
                is_known = ~np.isnan(values).any(axis=0)
                tiles, flat = _tiles(is_known), values.reshape(len(values), -1)
                # A block of land has a piece too, an empty one, which keeps its place in line.
                groups = [tiles[s].ravel() for s in slices(len(tiles) or 1, _TILES_PER_PIECE)]
                mapped_rock = None if is_rock is None else is_rock & is_known
                waiting.append((values.shape[1:], groups, mapped_rock, part))
                yield from (np.where(cells >= 0, flat[:, cells], np.nan) for cells in groups)

        results = map_reporting(work, pieces(), progress, executor)
        for first in results:
            shape, groups, is_rock, part = waiting.popleft()
            maps = self._blank_maps(shape)
            for (cells, _), bands in zip(part.each(groups), chain([first], results), strict=False):
                for product, image in maps.items():
                    image.reshape(len(image), -1)[:, cells[cells >= 0]] = bands[product]
            if is_rock is not None:
                self._put_rock(maps, is_rock)
            yield maps

    def _blank_maps(self, shape: tuple[int, ...]) -> Maps:
        return {p: np.full((len(self.band_names(p)), *shape), p.blank) for p in self.products}

    def _map_tiles(self, summarise: Summariser, values: np.ndarray, progress: Progress) -> Maps:
        """The bands of those cells that have values, a few tiles at a time."""
        steps = slices(values.shape[1], _SIDE * _SIDE * tiles_per_piece(self.model.learner.forests))
        parts = [self._blank_maps((0,))]
        parts += (self._map_cells(summarise, values[:, cells]) for cells, _ in progress.each(steps))
        return {
            product: np.concatenate(
                [part[product] for part in parts], 1, dtype=product.blank.dtype, casting="unsafe"
            )
            for product in self.products
        }

    @cached_property
    def _quantities(self) -> Quantities:
        uses_all = not {Product.PROBABILITIES, Product.CONFIDENCE}.isdisjoint(self.products)
        schemes = [s for product, s in self.schemes.items() if uses_all or product in self.products]
        intervals = Product.INTERVALS in self.products
        return Quantities(self.model.target, schemes, intervals, self.trace_percent)

    @cached_property
    def _summariser(self) -> Summariser:
        return self.model.learner.summariser(self._quantities.at_samples(self.model.measured))

    def _map_cells(self, summarise: Summariser, values: np.ndarray) -> Maps:
        model, is_known = self.model, ~np.isnan(values[0])
        values, plane_km = np.split(values, [len(model.predictors)])
        features = encode(model.predictors, values).features
        features[0, ~is_known] = np.nan
        cells = ModelInputs(features, plane_km.T.astype(float) if model.uses_position else None)
        estimates = Estimates(self._quantities, summarise(cells, predict_cells))
        described = set(products_of(model.target)).intersection(self.products)
        maps = {product: self._describe(product, estimates) for product in described}

        if Product.APPLICABILITY in self.products or Product.DISSIMILARITY in self.products:
            distance = model.applicability.dissimilarity(features[:, is_known])
            is_inside = distance <= model.applicability.limit
            for predictor, row in zip(model.predictors, values, strict=True):
                if predictor.categories:
                    is_inside &= np.isin(row[is_known], predictor.categories)
            maps |= {Product.DISSIMILARITY: distance[None], Product.APPLICABILITY: is_inside[None]}
        if model.rock:
            maps[Product.ROCK] = model.rock.probability(features)[None, is_known]
            self._put_rock(maps, maps[Product.ROCK][0] >= self.rock_threshold)
        return maps

    def _describe(self, product: Product, estimates: Estimates) -> np.ndarray:
        schemes = self.schemes.values()
        if product in (Product.FRACTIONS, Product.NUMBER):
            return estimates.values(self.estimator)
        if product is Product.INTERVALS:
            bounds = estimates.bounds
            return np.vstack(list(np.concatenate([bounds, np.diff(bounds, axis=1)], axis=1)))
        if product is Product.PROBABILITIES:
            return np.vstack([estimates.probabilities(scheme) for scheme in schemes])
        if product is Product.CONFIDENCE:
            return np.vstack([estimates.confidence(scheme, self.estimator) for scheme in schemes])
        return estimates.classes(self.schemes[product], self.estimator)[None]

    def _put_rock(self, maps: Maps, is_rock: np.ndarray) -> None:
        for product in maps.keys() & products_of(self.model.target):
            scheme = self.schemes.get(product)
            maps[product][:, is_rock] = (
                scheme.legend(with_rock=True)[-1].code if scheme else product.blank
            )


def _class_names(scheme: Classification) -> list[str]:
    if isinstance(scheme, ClassTarget):
        return list(scheme.labels)
    return [f"{scheme.key}_{entry.symbol}" for entry in scheme.classes]


def _tiles(is_known: np.ndarray) -> np.ndarray:
    """Flat cell numbers, (tiles, 64), of the 8 x 8 tiles that hold a cell; -1 where none is.

    Tiles run down strips of four, so that those that are worked on together lie together.
    """
    cells = np.where(is_known, np.arange(is_known.size).reshape(is_known.shape), -1)
    rows, columns = cells.shape
    cells = np.pad(cells, [(0, -rows % (4 * _SIDE)), (0, -columns % _SIDE)], constant_values=-1)
    strips = cells.reshape(-1, 4 * _SIDE, cells.shape[1] // _SIDE, _SIDE).swapaxes(1, 2)
    tiles = strips.reshape(-1, _SIDE * _SIDE)
    return tiles[tiles.max(axis=1) >= 0]

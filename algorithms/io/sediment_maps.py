"""Reads predictors and writes maps block by block, so memory does not grow with the grid."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import shapely
from rasterio.features import geometry_mask

from ..errors import InputError, listing
from ..grids.blocks import blocks, cut
from ..grids.frame import Frame
from ..grids.turns import at_every_turn
from ..progress import SILENT, Progress
from ..sediment.mapping import Mapper, Product
from ..sediment.overview import MapOverview
from ..sediment.schemes import ROCK_THRESHOLD
from ..translation import tr
from .predictors import PredictorBand, read_block, require_comparable
from .rasters import raster_writer

# Whole tiles of the GeoTIFFs, each of which is then written once.
_BLOCK_SIZE = 512


@dataclass(frozen=True, eq=False)
class RockMask:
    """Known rock on `grid`: where a band marks it, or inside polygons in the grid's CRS."""

    grid: Frame
    bands: Sequence[PredictorBand] = ()
    polygons: Sequence[shapely.Geometry] = ()

    def __post_init__(self) -> None:
        if self.bands:
            require_comparable(self.bands, self.grid)

    @cached_property
    def _index(self) -> shapely.STRtree:
        return shapely.STRtree(at_every_turn(self.polygons, self.grid).ravel())

    def block(self, rows: slice, columns: slice) -> np.ndarray | None:
        if not (self.bands or self.polygons):
            return None
        nearest = [replace(band, is_categorical=True) for band in self.bands]
        masks = np.nan_to_num(read_block(nearest, self.grid, rows, columns))
        is_rock = masks.max(axis=0, initial=0) >= ROCK_THRESHOLD
        frame = cut(self.grid, (rows, columns))
        if near := list(self._index.geometries[self._index.query(shapely.box(*frame.bounds))]):
            is_rock |= geometry_mask(near, frame.shape, frame.transform, invert=True)
        return is_rock


def write_maps(
    mapper: Mapper,
    bands: Sequence[PredictorBand],
    grid: Frame,
    paths: Mapping[Product, Path],
    rock: RockMask | None = None,
    progress: Progress = SILENT,
    executor: Executor | None = None,
) -> MapOverview:
    """Map `grid` from `bands`, which are in the order of the model's predictors."""
    model, rock = mapper.model, rock or RockMask(grid)
    overview = MapOverview(mapper, grid, bool(model.rock or rock.bands or rock.polygons))
    cells_with, cells_mapped, cells_with_any = np.zeros(len(bands), int), 0, 0
    windows = blocks(grid, _BLOCK_SIZE)

    def read() -> Iterator[tuple[np.ndarray, np.ndarray | None, Progress]]:
        nonlocal cells_with, cells_mapped, cells_with_any
        # Reading runs ahead of mapping, so it does not move the progress bar.
        for (rows, columns), part in zip(windows, progress.split(*[1] * len(windows)), strict=True):
            values = read_block(bands, grid, rows, columns, part)
            is_known = ~np.isnan(values)
            cells_with += is_known.sum(axis=(1, 2))
            cells_mapped += is_known.all(axis=0).sum()
            cells_with_any += is_known.any(axis=0).sum()
            if model.plane and model.uses_position and is_known.any():
                values = np.vstack(
                    [values, model.plane.cells_km(grid, rows, columns)], dtype=np.float32
                )
            yield values, rock.block(rows, columns), part

    with ExitStack() as stack:
        writers = {
            product: stack.enter_context(
                raster_writer(
                    path,
                    grid,
                    mapper.band_names(product),
                    product.blank.dtype,
                    "%" if product is Product.FRACTIONS else "",
                    overview.legend(product),
                    float(product.blank),
                )
            )
            for product, path in paths.items()
        }
        mapped = mapper.map_blocks(read(), progress, executor)
        for (rows, columns), maps in zip(windows, mapped, strict=True):
            overview.add(maps, rows, columns)
            for product, write in writers.items():
                write(maps[product], rows.start, columns.start)

    if not cells_mapped:
        empty = [band.name for band, count in zip(bands, cells_with, strict=True) if not count]
        raise InputError(
            tr(
                "No cell of the grid has every predictor. Without any value on it: {names}. Check "
                "the rasters, or to map another area, choose one of them as the grid (GRID).",
                names=listing(empty) or tr("none"),
            )
        )
    progress.inform(tr("{count} cells are mapped.", count=cells_mapped))
    if cells_with_any > cells_mapped:
        progress.warn(
            tr(
                "{count} cells have only some predictors, and are not mapped. {name} covers least.",
                count=cells_with_any - cells_mapped,
                name=bands[int(cells_with.argmin())].name,
            )
        )
    return overview

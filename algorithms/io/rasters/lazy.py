"""A raster file behind xarray's interface for arrays that are read on demand."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.windows import Window
from xarray.backends import BackendArray
from xarray.core import indexing

from .reading import open_raster, read_bands


def lazy_values(
    path: str | Path, shape: tuple[int, int, int], owner: object
) -> indexing.MemoryCachedArray:
    # The same wrappers as xarray.open_dataset uses, so that the array can also be assigned to.
    source = str(Path(path).resolve() if Path(path).exists() else path)
    cells: Any = indexing.LazilyIndexedArray(_Cells(source, shape, _Kept(owner)))
    return indexing.MemoryCachedArray(indexing.CopyOnWriteArray(cells))


@dataclass(frozen=True)
class _Kept:
    """Copies of an array share its temporary folder: a copy of the folder would not keep it."""

    owner: object

    def __deepcopy__(self, memo: object) -> "_Kept":
        return self


@dataclass
class _Cells(BackendArray):
    source: str
    shape: tuple[int, int, int]
    kept: _Kept
    dtype = np.dtype(np.float32)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[int | slice, ...]) -> np.ndarray:
        wanted = [np.arange(size)[part] for size, part in zip(self.shape, key, strict=True)]
        bands, rows, columns = map(np.atleast_1d, wanted)
        values = np.empty((len(bands), len(rows), len(columns)), np.float32)
        if values.size:
            with open_raster(self.source) as dataset:
                # In strips, so that every nth cell of a very large map fits in memory.
                for strip in np.unique(rows // 256):
                    (chosen,) = np.nonzero(rows // 256 == strip)
                    top, left = rows[chosen].min(), columns.min()
                    window = Window.from_slices(
                        (top, rows[chosen].max() + 1), (left, columns.max() + 1)
                    )
                    block = read_bands(dataset, (bands + 1).tolist(), window)
                    values[:, chosen] = block[:, rows[chosen] - top][:, :, columns - left]
        return values.reshape([len(part) for part in wanted if part.ndim])
